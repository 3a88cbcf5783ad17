//! Reports how far apart the stations of a survey are.

mod geom;
mod survey;

use std::process::ExitCode;

const SURVEY_FILE: &str = "data/points.csv";
const DEFAULT_PROBES: usize = 1200;

fn probe_count() -> Option<usize> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.as_slice() {
        [] => Some(DEFAULT_PROBES),
        [flag, count] if flag == "--probes" => count.parse().ok(),
        _ => None,
    }
}

fn main() -> ExitCode {
    let probes = match probe_count() {
        Some(probes) => probes,
        None => {
            eprintln!("usage: sluggy [--probes N]");
            return ExitCode::FAILURE;
        }
    };
    let survey = match survey::load(SURVEY_FILE) {
        Ok(survey) => survey,
        Err(problem) => {
            eprintln!("{SURVEY_FILE}: {problem}");
            eprintln!("make it with: cd data && python3 generate_points.py");
            return ExitCode::FAILURE;
        }
    };
    for probe in 0..probes.min(survey.len()) {
        let distance = geom::nearest(&survey, probe);
        println!("nearest {} {distance}", survey.label(probe));
    }
    println!("spread {}", geom::spread(&survey));
    ExitCode::SUCCESS
}
