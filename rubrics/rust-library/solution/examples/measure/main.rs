mod perfgrade;

fn main() {
    let width: usize = std::env::args().nth(1).and_then(|text| text.parse().ok()).expect("usage: measure WIDTH");
    let values = perfgrade::input::<u32>("values.bin");
    let mut maxima = perfgrade::output::<u32>("maxima.bin", values.len() + 1 - width);
    loop {
        perfgrade::start();
        maxima.copy_from_slice(&windows_lab::window_maxima(&values, width));
        perfgrade::stop();
        if !perfgrade::again() {
            break;
        }
    }
}
