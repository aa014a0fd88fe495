//! A greedy LZO2A compressor.

const FARTHEST: usize = 8191;

#[derive(Default)]
struct Output {
    bytes: Vec<u8>,
    /// Where the control byte that is being filled lies, and how many of its bits are free.
    control: (usize, u32),
}

impl Output {
    fn put(&mut self, bits: &[usize], bytes: &[usize]) {
        for &bit in bits {
            if self.control.1 == 0 {
                self.control = (self.bytes.len(), 8);
                self.bytes.push(0);
            }
            self.bytes[self.control.0] |= (bit as u8) << (8 - self.control.1);
            self.control.1 -= 1;
        }
        self.bytes.extend(bytes.iter().map(|&byte| byte as u8));
    }

    fn copy(&mut self, length: usize, distance: usize) {
        match length {
            ..=5 if distance <= 256 => self.put(&[1, 0, (length - 2) % 2, (length - 2) / 2], &[distance - 1]),
            ..=9 => self.put(&[1, 1], &[(length - 2) * 32 + distance % 32, distance / 32]),
            _ => {
                self.put(&[1, 1], &[distance % 32, distance / 32]);
                self.put(&[], &vec![0; (length - 10) / 255]);
                self.put(&[], &[(length - 10) % 255 + 1]);
            }
        }
    }
}

pub fn encode(input: &[u8]) -> Vec<u8> {
    let (mut out, mut at) = (Output::default(), 0);
    let mut last_seen = vec![0; 1 << 13];
    while at < input.len() {
        let start = input[at..].iter().take(3).fold(0u32, |word, &byte| word << 8 | u32::from(byte));
        let from = std::mem::replace(&mut last_seen[(start.wrapping_mul(0x9E37_79B1) >> 19) as usize], at);
        let is_in_reach = (1..=FARTHEST).contains(&(at - from));
        let length = input[at..].iter().zip(&input[from..]).take_while(|(a, b)| is_in_reach && a == b).count();
        if length >= 3 {
            out.copy(length, at - from);
            at += length;
        } else {
            out.put(&[0], &[input[at].into()]);
            at += 1;
        }
    }
    out.put(&[1, 1], &[0x20, 0]);
    out.bytes
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bytes::hex;

    #[test]
    fn simple_inputs_give_the_streams_of_the_original_compressor() {
        assert_eq!(encode(b""), hex("03 20 00"));
        assert_eq!(encode(b"abababab"), hex("3C 61 62 82 00 20 00"));
        assert_eq!(encode(b"abcdeabc"), hex("A0 61 62 63 64 65 06 04 20 00"));
        assert_eq!(encode(&[b'x'; 266]), hex("1E 78 01 00 00 01 20 00"));
    }
}
