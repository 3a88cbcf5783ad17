//! Statistics over every window of `width` neighbouring values. `width` is at least 1.

/// The largest value of each window.
pub fn window_maxima(values: &[u32], width: usize) -> Vec<u32> {
    values.windows(width).map(|window| *window.iter().max().unwrap()).collect()
}

/// The sum of each window.
pub fn window_sums(values: &[u32], width: usize) -> Vec<u64> {
    todo!("the sums of {} values in windows of {width}", values.len())
}
