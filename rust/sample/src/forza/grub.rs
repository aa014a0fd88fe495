//! The Grub bundle, which holds models, materials, shaders and textures alike.

use crate::bytes::Bytes;

type Tag = &'static [u8; 4];

pub struct Blob {
    tag: Tag,
    version: [u8; 2],
    metadata: Vec<(Tag, u16, Vec<u8>)>,
    data: Vec<u8>,
}

impl Blob {
    pub fn new(tag: Tag, version: [u8; 2], data: Vec<u8>) -> Self {
        Self { tag, version, metadata: Vec::new(), data }
    }

    pub fn with(mut self, tag: Tag, version: u16, payload: &[u8]) -> Self {
        assert!(payload.len() < 0xFFF, "metadata this long needs the size escape");
        self.metadata.push((tag, version, payload.to_vec()));
        self
    }

    pub fn named(self, name: &str) -> Self {
        self.with(b"Name", 0, name.as_bytes())
    }

    pub fn with_id(self, id: usize) -> Self {
        self.with(b"Id  ", 0, &(id as i32).to_le_bytes())
    }
}

pub fn bundle(blobs: &[Blob]) -> Vec<u8> {
    let table_end = 20 + 24 * blobs.len();
    let (mut metadata, mut data) = (Bytes::default(), Bytes::default());
    let mut offsets = Vec::new();
    for blob in blobs {
        offsets.push((table_end + metadata.0.len(), data.0.len()));
        // Each payload offset counts from its own record.
        let mut ahead = 8 * blob.metadata.len();
        for (tag, version, payload) in &blob.metadata {
            metadata.u32(u32::from_be_bytes(**tag)).u16((payload.len() as u16) << 4 | version).short(ahead);
            ahead = ahead + payload.len() - 8;
        }
        metadata.each(&blob.metadata, |out, (_, _, payload)| out.raw(payload));
        data.raw(&blob.data).align(4);
    }
    let header_size = table_end + metadata.align(4).0.len();
    Bytes::of(|out| {
        out.raw(b"burG").raw(&[1, 1]).u16(0).size(header_size).size(header_size + data.0.len());
        out.list(blobs.iter().zip(offsets), |out, (blob, (metadata_at, data_at))| {
            out.u32(u32::from_be_bytes(*blob.tag)).raw(&blob.version).short(blob.metadata.len()).size(metadata_at);
            out.size(header_size + data_at).size(blob.data.len()).size(blob.data.len())
        });
        out.raw(&metadata.0).raw(&data.0)
    })
}
