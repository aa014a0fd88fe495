//! `<Track>_00.nav`: the graph of the roads. Roads join where they share a node.

use binrw::BinRead;
use rustc_hash::FxHashSet;

use super::envelope::{self, is_on_map};
use super::{Half, Parsed, parse, slice};

const COUNTS_START: u64 = 0x58;
const TABLES_START: u64 = 0x80;
/// The bytes of a record in each table: nodes, roads, members, links, properties, the offsets of keys and of values,
/// and the text of both.
const RECORD_SIZES: [u64; 9] = [48, 24, 8, 16, 16, 8, 8, 1, 1];
/// More properties than this on one road are not looked at, and text longer than this is no key or type.
const MOST_READ: usize = 64;

/// A point of a road's centre line.
#[derive(BinRead, Debug, Clone, Copy)]
pub struct Node {
    first_link: i64,
    /// -1 for none.
    first_property: i64,
    /// In absolute metres, at the road's own height.
    pub position: [f32; 3],
    /// Of the road's surface.
    pub normal: [f32; 3],
    id: u16,
    links: u8,
    properties: u8,
    /// From edge to edge.
    pub width: Half,
}

#[derive(BinRead)]
struct Record {
    first_member: u64,
    first_property: i64,
    members: u32,
    properties: u16,
}

#[derive(Debug)]
pub struct Road {
    /// Places in [`Graph::nodes`], in order. A loop ends with its first.
    pub nodes: Vec<usize>,
    /// Such as `freeway` or `dirt`; empty if the file does not say.
    pub class: String,
    pub is_one_way: bool,
    pub property_count: u16,
}

#[derive(Debug)]
pub struct Graph {
    pub nodes: Vec<Node>,
    pub roads: Vec<Road>,
    /// The records in each table.
    pub counts: [u32; 9],
    /// Whether the roads' and the nodes' counts of properties add up to the table's.
    pub has_counted_properties: bool,
}

struct Tables<'a> {
    counts: [u32; 9],
    bytes: [&'a [u8]; 9],
    /// Between the last table, padded, and the end of the file's one chunk, and after that chunk.
    spare: usize,
}

impl<'a> Tables<'a> {
    fn of(file: &'a [u8]) -> Parsed<Self> {
        let (chunk, rest) = envelope::split(file, b"WVAN", "a road network")?;
        let counts: [u32; 9] = parse(chunk.get(COUNTS_START as usize..).unwrap_or_default())?;
        let (mut bytes, mut start) = ([&chunk[..0]; 9], TABLES_START);
        for (table, (count, size)) in bytes.iter_mut().zip(counts.into_iter().zip(RECORD_SIZES)) {
            *table = slice(chunk, start, u64::from(count) * size).ok_or("it is too short for its tables")?;
            start = (start + table.len() as u64).next_multiple_of(16);
        }
        Ok(Self { counts, bytes, spare: chunk.len().abs_diff(start as usize) + rest.len() })
    }

    fn records<T: for<'b> BinRead<Args<'b> = ()>>(&self, table: usize) -> Parsed<Vec<T>> {
        self.bytes[table].chunks(RECORD_SIZES[table] as usize).map(parse).collect()
    }

    /// The key (0) or the value (1) with this number.
    fn text(&self, which: usize, number: u64) -> Option<&'a str> {
        let offset: u64 = parse(slice(self.bytes[5 + which], number.checked_mul(8)?, 8)?).ok()?;
        let text = self.bytes[7 + which].get(usize::try_from(offset).ok()?..)?;
        str::from_utf8(&text[..text.iter().take(MOST_READ).position(|&byte| byte == 0)?]).ok()
    }

    /// The keys and values of some properties, less any that cannot be read.
    fn properties(&self, first: i64, count: usize) -> Vec<(&'a str, &'a str)> {
        let records = self.bytes[4].chunks(16).skip(usize::try_from(first).unwrap_or(usize::MAX));
        let pairs = records.take(count.min(MOST_READ)).filter_map(|record| parse::<[u64; 2]>(record).ok());
        pairs.filter_map(|[key, value]| self.text(0, key).zip(self.text(1, value))).collect()
    }
}

impl Graph {
    pub fn parse(bytes: &[u8]) -> Parsed<Self> {
        let tables = Tables::of(bytes)?;
        let (nodes, records) = (tables.records::<Node>(0)?, tables.records::<Record>(1)?);
        if !nodes.iter().all(|node| is_on_map(node.position)) {
            return Err("it is damaged, as a node lies far off the map".into());
        }
        let counted = nodes.iter().map(|node| node.properties.into()).chain(records.iter().map(|own| own.properties));
        let has_counted_properties = counted.map(u64::from).sum::<u64>() == u64::from(tables.counts[4]);
        let mut starts = Vec::new();
        if !has_counted_properties {
            starts
                .extend(nodes.iter().map(|own| own.first_property).chain(records.iter().map(|own| own.first_property)));
            starts.sort_unstable();
        }
        let (members, mut taken) = (tables.records::<u64>(2)?, 0);
        let road = |record: &Record| {
            let own = members[taken..].get(..record.members as usize).filter(|_| record.first_member == taken as u64);
            let own = own.filter(|own| own.iter().all(|&node| node < nodes.len() as u64));
            let own = own.ok_or("it is damaged, as a road names nodes that it does not have")?;
            taken += own.len();
            let first = record.first_property;
            let count = match starts.get(starts.partition_point(|&start| start <= first)) {
                _ if has_counted_properties => record.properties.into(),
                next => next.map_or(MOST_READ, |next| next.abs_diff(first) as usize),
            };
            let properties = tables.properties(first, count);
            let value = |key: &str| properties.iter().find(|(own, _)| *own == key).map(|&(_, value)| value);
            let class = match value("road_type") {
                own @ Some("evolving_world") => value("evolving_world_road_type").or(own),
                own => own,
            };
            Ok(Road {
                nodes: own.iter().map(|&node| node as usize).collect(),
                class: class.unwrap_or_default().into(),
                is_one_way: value("oneway_forward") == Some("true"),
                property_count: record.properties,
            })
        };
        let roads = records.iter().map(road).collect::<Parsed<_>>()?;
        Ok(Self { nodes, roads, counts: tables.counts, has_counted_properties })
    }

    /// Refuses a file with bytes to spare, or whose ids and links, which an import does not read, are wrong.
    pub fn check(&self, bytes: &[u8]) -> Parsed<()> {
        let tables = Tables::of(bytes)?;
        if tables.spare > 0 {
            return Err(format!("it has {} bytes after its tables", tables.spare));
        }
        if self.roads.iter().map(|road| road.nodes.len()).sum::<usize>() != self.counts[2] as usize {
            return Err("some of its members belong to no road".into());
        }
        if self.nodes.iter().map(|node| node.id).collect::<FxHashSet<_>>().len() != self.nodes.len() {
            return Err("two of its nodes have the same id".into());
        }
        let links = tables.records::<[u64; 2]>(3)?;
        let leads_back = |(number, node): (usize, &Node)| {
            let own = links.iter().skip(usize::try_from(node.first_link).unwrap_or(usize::MAX)).take(node.links.into());
            let member = |&[road, place]: &[u64; 2]| self.roads.get(road as usize)?.nodes.get(place as usize).copied();
            own.filter(|link| member(link) == Some(number)).count() == usize::from(node.links)
        };
        if self.nodes.iter().enumerate().all(leads_back) {
            Ok(())
        } else {
            Err("a node's links do not fit its roads".into())
        }
    }
}
