use windows_lab::{window_maxima, window_sums};

#[test]
fn maxima_follow_the_window() {
    assert_eq!(window_maxima(&[4, 9, 9, 2, 1, 0, 7], 3), [9, 9, 9, 2, 7]);
    assert_eq!(window_maxima(&[4, 9], 3), []);
}

#[test]
fn sums_follow_the_window() {
    assert_eq!(window_sums(&[4, 9, 2, 1], 2), [13, 11, 3]);
}

#[test]
fn sums_do_not_overflow() {
    assert_eq!(window_sums(&[u32::MAX; 3], 3), [3 * u64::from(u32::MAX)]);
}

#[test]
fn too_few_values_give_no_sums() {
    assert_eq!(window_sums(&[4, 9], 3), []);
}
