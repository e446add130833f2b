//! Software prefetching, which hides the wait for memory in loops that hop from one allocation to the next.

/// The bytes that one prefetch loads.
const CACHE_LINE: usize = 64;

/// Starts loading `bytes` that will soon be read. It is only a hint, so any address will do.
#[inline(always)]
pub fn prefetch_bytes<T>(start: *const T, bytes: usize) {
    for line in 0..bytes.div_ceil(CACHE_LINE) {
        branches::prefetch_read_data::<_, 0>(start.cast::<[u8; CACHE_LINE]>().wrapping_add(line));
    }
}

#[inline(always)]
pub fn prefetch<T>(value: *const T) {
    prefetch_bytes(value, size_of::<T>());
}
