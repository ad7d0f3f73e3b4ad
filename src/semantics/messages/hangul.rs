//! Unicode can write a Hangul syllable as one character or as its two or three letters, and the two
//! look the same. Other scripts need tables to tell that, but Hangul needs only arithmetic.
//!
//! Reading: The Unicode Standard, section 3.12.

const VOWELS: u32 = 21;
/// With one more for a syllable that has none.
const FINALS: u32 = 28;

/// Whether two names differ, and only in which of their syllables are written as letters.
pub fn are_twins(one: &str, other: &str) -> bool {
    one != other && one.chars().flat_map(letters).eq(other.chars().flat_map(letters))
}

/// Whether a name has any syllable that is written as letters.
pub fn is_decomposed(name: &str) -> bool {
    name.contains(|it| matches!(it, '\u{1100}'..='\u{11ff}'))
}

/// The code points of a syllable's letters. Any other character stands for itself.
fn letters(character: char) -> impl Iterator<Item = u32> {
    let letters = match u32::from(character) {
        syllable @ 0xac00..=0xd7a3 => {
            let (open, last) = ((syllable - 0xac00) / FINALS, (syllable - 0xac00) % FINALS);
            [
                Some(0x1100 + open / VOWELS),
                Some(0x1161 + open % VOWELS),
                (last > 0).then_some(0x11a7 + last),
            ]
        }
        other => [Some(other), None, None],
    };
    letters.into_iter().flatten()
}
