//! Ordinary zips.

use std::io::{Cursor, Write};

use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

use crate::File;

pub fn zipped(entries: Vec<File>) -> Vec<u8> {
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Deflated);
    let write = || {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for (name, data) in entries {
            zip.start_file(name.replace('\\', "/"), options.last_modified_time(zip::DateTime::DEFAULT))?;
            zip.write_all(&data)?;
        }
        zip.finish()
    };
    write().expect("writing to memory").into_inner()
}
