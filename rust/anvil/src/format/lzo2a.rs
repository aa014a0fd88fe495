//! LZO2A, which is not the LZO1X of most LZO libraries: control bits and data bytes share one stream.

/// Why a stream was refused, as a predicate.
type Fault = &'static str;

struct Input<'a> {
    bytes: std::slice::Iter<'a, u8>,
    /// The unused control bits, below a 1 that marks their end.
    control: usize,
}

impl Input<'_> {
    fn byte(&mut self) -> Result<usize, Fault> {
        self.bytes.next().map(|&byte| byte.into()).ok_or("ends too soon")
    }

    fn bit(&mut self) -> Result<usize, Fault> {
        if self.control == 1 {
            self.control = 0x100 | self.byte()?;
        }
        let bit = self.control & 1;
        self.control >>= 1;
        Ok(bit)
    }

    /// The length and distance of a copy; `None` at the end code.
    fn copy(&mut self) -> Result<Option<(usize, usize)>, Fault> {
        if self.bit()? == 0 {
            let length = 2 + self.bit()? + 2 * self.bit()?;
            return Ok(Some((length, self.byte()? + 1)));
        }
        let (x, y) = (self.byte()?, self.byte()?);
        match (x / 32, x % 32 + 32 * y) {
            (0, 0) => Err("has a copy from nowhere"),
            (_, 0) => Ok(None),
            (0, distance) => {
                let mut length = 9;
                loop {
                    match self.byte()? {
                        0 => length += 255,
                        last => return Ok(Some((length + last, distance))),
                    }
                }
            }
            (short, distance) => Ok(Some((short + 2, distance))),
        }
    }
}

/// Decodes one whole stream to exactly `size` bytes.
pub fn decode(stream: &[u8], size: usize) -> Result<Vec<u8>, Fault> {
    const TOO_LONG: Fault = "decodes to more than its stated size";
    let mut input = Input { bytes: stream.iter(), control: 1 };
    let mut output = Vec::with_capacity(size);
    loop {
        if input.bit()? == 0 {
            if output.len() == size {
                return Err(TOO_LONG);
            }
            output.push(input.byte()? as u8);
            continue;
        }
        let Some((length, distance)) = input.copy()? else { break };
        let from = output.len().checked_sub(distance).ok_or("copies from before its start")?;
        let end = output.len() + length;
        if end > size {
            return Err(TOO_LONG);
        }
        // A copy may overlap its own output; each pass doubles what there is to repeat.
        while output.len() < end {
            output.extend_from_within(from..output.len().min(from + end - output.len()));
        }
    }
    match (input.bytes.len(), output.len() == size) {
        (0, true) => Ok(output),
        (0, false) => Err("decodes to less than its stated size"),
        _ => Err("goes on after its end code"),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::format::block::checksum;

    /// Streams from the compressor of LZO 2.10, with their content and checksums.
    const VECTORS: [(&[u8], &[u8], u32); 7] = [
        (b"\x03\x20\x00", b"", 0x0049_0023),
        (b"\x06\x41\x20\x00", b"A", 0x011B_0067),
        (b"\x3C\x61\x62\x82\x00\x20\x00", b"abababab", 0x081C_01A1),
        (b"\xA0\x61\x62\x63\x64\x65\x06\x04\x20\x00", b"abcdeabc", 0x1423_02B9),
        (b"\x1E\x78\x01\x00\x00\x01\x20\x00", &[b'x'; 266], 0x0481_00B8),
        (b"\x00\x61\x62\x63\x64\x65\x66\x67\x68\x1E\x69\xE9\x00\x20\x00", b"abcdefghiabcdefghi", 0x2775_04B4),
        (
            b"\x60\x6C\x65\x61\x66\x2D\x05\x00\x06\x63\xE8\x61\x72\x64\x04\x01\x20\x00",
            b"leaf-leaf-leaf-leaf-card-card",
            0x3495_04D7,
        ),
    ];

    #[test]
    fn streams_of_the_original_compressor() {
        for (stream, content, sum) in VECTORS {
            assert_eq!(decode(stream, content.len()).as_deref(), Ok(content));
            assert_eq!(checksum(stream), sum);
        }
    }

    #[test]
    fn a_stream_must_end_exactly_where_it_says() {
        for (stream, content, _) in &VECTORS[1..] {
            assert_eq!(decode(stream, content.len() - 1), Err("decodes to more than its stated size"));
            assert_eq!(decode(stream, content.len() + 1), Err("decodes to less than its stated size"));
            assert_eq!(decode(&[*stream, &[0]].concat(), content.len()), Err("goes on after its end code"));
            assert!((0..stream.len()).all(|cut| decode(&stream[..cut], content.len()) == Err("ends too soon")));
        }
    }

    #[test]
    fn a_copy_needs_a_source() {
        assert_eq!(decode(b"\x01\x00", 2), Err("copies from before its start"));
        assert_eq!(decode(b"\x03\x00\x00", 2), Err("has a copy from nowhere"));
    }

    proptest! {
        #[test]
        fn noise_gives_the_stated_size_or_an_error(stream: Vec<u8>, size in 0..600usize) {
            prop_assert!(decode(&stream, size).map_or(true, |content| content.len() == size));
        }
    }
}
