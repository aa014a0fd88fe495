//! Writes each target's valid inputs into a folder of its name, below the folder given, and prints the names.

use std::path::PathBuf;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let corpus = PathBuf::from(env::args_os().nth(1).ok_or(io::ErrorKind::InvalidInput)?);
    for target in &trackside_checks::TARGETS {
        fs::create_dir_all(corpus.join(target.name))?;
        for (number, seed) in (target.seeds)().iter().enumerate() {
            fs::write(corpus.join(target.name).join(format!("seed-{number}")), seed)?;
        }
        println!("{}", target.name);
    }
    Ok(())
}
