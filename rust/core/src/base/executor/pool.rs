//! The thread pool that all maps, hordes and sight batches share.
//!
//! Background jobs wait in a queue and may fill only some of the threads. The rest are kept for the
//! helpers of a tick, so that a tick never waits behind a bake.

use super::lock;
use super::threads::{let_end, spawn};
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

type Job = Box<dyn FnOnce() + Send>;

#[derive(Default)]
struct Background {
    /// Each job, with the most threads that may be on background jobs when it starts.
    waiting: VecDeque<(usize, Job)>,
    /// How many threads are working through `waiting`.
    runners: usize,
}

impl Background {
    /// Returns a runner's next job. After `None` the runner no longer counts as one, and must stop.
    fn next_job(&mut self) -> Option<Job> {
        let runners = self.runners;
        let next = self.waiting.pop_front_if(|(limit, _)| runners <= *limit);
        self.runners -= usize::from(next.is_none());
        next.map(|(_, job)| job)
    }
}

/// A rayon pool with a queue of background jobs. Once it is dropped, its threads finish their work and end.
pub(super) struct Pool {
    threads: Option<Arc<ThreadPool>>,
    handles: Vec<JoinHandle<()>>,
    /// The most threads that background jobs can fill.
    background_threads: usize,
    background: Arc<Mutex<Background>>,
}

impl Pool {
    pub fn new(background_threads: usize) -> Self {
        Self { threads: None, handles: Vec::new(), background_threads, background: Arc::default() }
    }

    /// Returns the threads, of which at least `helpers` are free of background jobs. Returns `None` if the
    /// system cannot give so many.
    pub fn with_helpers(&mut self, helpers: usize) -> Option<Arc<ThreadPool>> {
        let count = self.background_threads + helpers;
        if self.handles.len() < count {
            // A rayon pool cannot grow, so a larger one takes its place.
            let mut handles = Vec::new();
            let builder = ThreadPoolBuilder::new().num_threads(count).spawn_handler(|thread| {
                handles.push(spawn(|| thread.run())?);
                Ok(())
            });
            let Ok(threads) = builder.build() else {
                let_end(handles);
                return None;
            };
            self.threads = Some(Arc::new(threads));
            let_end(std::mem::replace(&mut self.handles, handles));
        }
        self.threads.clone()
    }

    /// Queues a job, to start while at most `limit` threads are on background jobs. Returns false if there
    /// are no threads.
    pub fn queue(&mut self, limit: usize, job: Job) -> bool {
        let Some(threads) = self.with_helpers(0) else { return false };
        let mut background = lock(&self.background);
        background.waiting.push_back((limit, job));
        if background.runners < limit {
            background.runners += 1;
            let background = self.background.clone();
            let next_job = move || lock(&background).next_job();
            threads.spawn(move || std::iter::from_fn(next_job).for_each(|job| job()));
        }
        true
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        let_end(self.handles.drain(..));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
    use std::sync::mpsc::channel;
    use std::sync::{Barrier, RwLock};

    #[test]
    fn background_jobs_keep_to_their_limit_and_leave_the_helpers_free() {
        let (mut pool, gate) = (Pool::new(2), Arc::new(RwLock::new(())));
        let (closed, (starts, started)) = (gate.write().unwrap(), channel());
        let running = Arc::new(AtomicUsize::new(0));
        let threads = pool.with_helpers(3).unwrap();
        for _ in 0..40 {
            let gate = gate.clone();
            let starts = starts.clone();
            let running = running.clone();
            let job = move || {
                starts.send(running.fetch_add(1, SeqCst) + 1).unwrap();
                drop(gate.read());
                running.fetch_sub(1, SeqCst);
            };
            assert!(pool.queue(2, Box::new(job)));
        }
        assert_eq!(started.iter().take(2).max(), Some(2));

        // All three helpers get to the barrier while both background threads are held at the gate.
        let barrier = Barrier::new(3);
        threads.in_place_scope(|scope| (0..3).for_each(|_| scope.spawn(|_| _ = barrier.wait())));
        drop((closed, starts));
        let rest = Vec::from_iter(started);
        assert_eq!((rest.len(), pool.handles.len()), (38, 5));
        assert!(rest.iter().all(|&at_once| at_once <= 2));
    }
}
