//! A thread pool that has really stopped once it is dropped, so that the library can be unloaded.

use rayon::{ThreadPool, ThreadPoolBuilder};
use std::thread::JoinHandle;

pub const MAX_THREADS: usize = 64;

pub fn available_threads() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS)
}

pub struct Workers {
    // Declared first, so that the threads are told to stop before they are waited for.
    pub(crate) pool: ThreadPool,
    _threads: Threads,
}

struct Threads(Vec<JoinHandle<()>>);

impl Workers {
    /// `None` if the system has no threads to give.
    pub fn new(count: usize) -> Option<Self> {
        let mut threads = Threads(Vec::new());
        let builder = ThreadPoolBuilder::new().num_threads(count.max(1)).spawn_handler(|thread| {
            threads
                .0
                .push(std::thread::Builder::new().name("Prowl".into()).spawn(|| thread.run())?);
            Ok(())
        });
        Some(Self { pool: builder.build().ok()?, _threads: threads })
    }

    pub fn count(&self) -> usize {
        self.pool.current_num_threads()
    }
}

impl Drop for Threads {
    fn drop(&mut self) {
        for thread in self.0.drain(..) {
            // A worker's panic has already been reported.
            let _ = thread.join();
        }
    }
}
