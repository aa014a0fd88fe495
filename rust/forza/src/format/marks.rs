//! `Route<id>.nav`: a race's start, finish, gates and grid. Positions are in absolute metres.

use binrw::BinRead;

use super::envelope::{self, is_on_map};
use super::{Parsed, parse, slice};

const KIND: &str = "a file of race marks";
const GATES_START: u64 = 96;
const GATE_SIZE: u64 = 76;
const LOCATOR_SIZE: usize = 48;
/// From the first name to the end of the payload, in every known file.
const NAMES_SIZE: usize = 256;
const WORDS: [&str; 3] = ["start_line", "finish_line", "start_location_"];

#[derive(BinRead)]
struct Header {
    #[br(pad_before = 16, pad_after = 4)]
    start: [f32; 3],
    #[br(pad_after = 28)]
    finish: [f32; 3],
    gates: u32,
    locators: u32,
}

#[derive(BinRead, Debug, Clone, Copy)]
pub struct Locator {
    #[br(pad_after = 4)]
    pub position: [f32; 3],
    pub direction: [f32; 3],
}

#[derive(Debug)]
pub struct Marks {
    pub start: [f32; 3],
    /// The start again, on a circuit.
    pub finish: [f32; 3],
    /// The middle of each checkpoint.
    pub gates: Vec<[f32; 3]>,
    /// The places of the start grid, with their numbers from 0, in order.
    pub grid: Vec<(u32, Locator)>,
}

/// Where the locators' names start. The layout before them is not wholly known, so they are found from the end.
fn names_start(chunk: &[u8]) -> Option<usize> {
    let is_name = |&at: &usize| WORDS.iter().any(|word| chunk[at..].starts_with(word.as_bytes()));
    chunk.len().checked_sub(NAMES_SIZE).into_iter().chain(0..chunk.len()).find(is_name)
}

impl Marks {
    pub fn parse(bytes: &[u8]) -> Parsed<Self> {
        let (_, rest) = envelope::split(bytes, b"WVAN", KIND)?;
        let (chunk, _) = envelope::split(rest, b"RVAN", KIND)?;
        let Header { start, finish, gates, locators } = parse(chunk)?;
        let gates = slice(chunk, GATES_START, u64::from(gates) * GATE_SIZE).ok_or("it is too short for its gates")?;
        let gates = gates.chunks(GATE_SIZE as usize).map(parse).collect::<Parsed<Vec<[f32; 3]>>>()?;

        let mut grid = Vec::new();
        if locators > 0 {
            let (before, names) = chunk.split_at(names_start(chunk).ok_or("it is damaged, as its grid has no names")?);
            let first = before.len().checked_sub((locators as usize).saturating_mul(LOCATOR_SIZE));
            let records = before[first.ok_or("it is too short for its grid")?..].chunks(LOCATOR_SIZE);
            for (record, name) in records.zip(names.split(|&byte| byte == 0)) {
                let number =
                    str::from_utf8(name).ok().and_then(|name| name.strip_prefix(WORDS[2])?.parse::<u16>().ok());
                grid.extend(number.map(u32::from).zip(Some(parse::<Locator>(record)?)));
            }
        }
        grid.sort_by_key(|&(number, _)| number);
        grid.dedup_by_key(|(number, _)| *number);
        let on_grid = grid.iter().flat_map(|(_, own)| [own.position, own.direction]);
        if !on_grid.chain([start, finish]).chain(gates.iter().copied()).all(is_on_map) {
            return Err("it is damaged, as a mark lies far off the map".into());
        }
        Ok(Self { start, finish, gates, grid })
    }
}
