//! The host's keyboard as the Controller.

use std::collections::VecDeque;
use std::sync::mpsc::{self, Receiver, Sender};

use minifb::{InputCallback, Key};

use crate::uxn::varvara::{Control, buttons};

#[derive(Clone, Copy)]
enum Stroke {
    Down(Key),
    Up(Key),
    Character(char),
}

/// The window's end of a [`Keyboard`].
pub struct Listener(Sender<Stroke>);

impl InputCallback for Listener {
    fn add_char(&mut self, code: u32) {
        if let Some(character) = char::from_u32(code) {
            _ = self.0.send(Stroke::Character(character));
        }
    }

    fn set_key_state(&mut self, key: Key, is_down: bool) {
        _ = self.0.send(if is_down { Stroke::Down(key) } else { Stroke::Up(key) });
    }
}

pub struct Keyboard {
    channel: (Sender<Stroke>, Receiver<Stroke>),
    waiting: VecDeque<Stroke>,
    /// The keys that are down and are buttons. Two may be the same button.
    held: Vec<Key>,
}

impl Keyboard {
    pub fn new() -> Keyboard {
        Keyboard { channel: mpsc::channel(), waiting: VecDeque::new(), held: Vec::new() }
    }

    pub fn listener(&self) -> Listener {
        Listener(self.channel.0.clone())
    }

    /// A window that has lost the keyboard hears of no more releases.
    pub fn release_all(&mut self) {
        self.waiting.extend(self.channel.1.try_iter());
        let pressed = self.waiting.iter().filter_map(|stroke| match stroke {
            Stroke::Down(key) => Some(key),
            _ => None,
        });
        let releases: Vec<Stroke> =
            self.held.iter().chain(pressed).copied().map(Stroke::Up).collect();
        self.waiting.extend(releases);
    }

    /// What has been done since the last frame. The release of a button that has only just been
    /// pressed waits for the next, so a program that looks once a frame sees every tap.
    pub fn controls(&mut self) -> Vec<Control> {
        self.waiting.extend(self.channel.1.try_iter());
        let (before, mut controls) = (self.held.clone(), Vec::new());
        while let Some(&stroke) = self.waiting.front() {
            match stroke {
                Stroke::Up(key) if self.held.contains(&key) && !before.contains(&key) => break,
                Stroke::Down(key) | Stroke::Up(key) if button(key) != 0 => {
                    self.held.retain(|&held| held != key);
                    self.held.extend(matches!(stroke, Stroke::Down(_)).then_some(key));
                    controls.push(Control::Buttons(self.buttons()));
                }
                Stroke::Down(key) => controls.extend(self.byte_of(key).map(Control::Key)),
                Stroke::Up(_) => {}
                Stroke::Character(character) if self.is_typed(character) => {
                    controls.extend(character.to_string().bytes().map(Control::Key));
                }
                Stroke::Character(_) => {}
            }
            self.waiting.pop_front();
        }
        controls
    }

    fn buttons(&self) -> u8 {
        self.held.iter().fold(0, |held, &key| held | button(key))
    }

    /// With Ctrl, hosts differ in the character that a key gives. With Alt too, it is AltGr.
    fn is_shortcut(&self) -> bool {
        self.buttons() & (buttons::A | buttons::B) == buttons::A
    }

    /// The byte of a key whose character, if the host gives it one, is not taken.
    fn byte_of(&self, key: Key) -> Option<u8> {
        match key {
            Key::Backspace => Some(0x08),
            Key::Tab => Some(0x09),
            Key::Enter | Key::NumPadEnter => Some(0x0d),
            Key::Escape => Some(0x1b),
            Key::Delete => Some(0x7f),
            _ if !self.is_shortcut() => None,
            _ if self.buttons() & buttons::SELECT == 0 => legend(key),
            _ => legend(key).map(|byte| byte.to_ascii_uppercase()),
        }
    }

    fn is_typed(&self, character: char) -> bool {
        // macOS gives the arrows and the function keys characters from here.
        let is_private = ('\u{f700}'..='\u{f8ff}').contains(&character);
        let is_taken = self.is_shortcut() && character.is_ascii();
        !character.is_control() && !is_private && !is_taken
    }
}

/// The character on a key, without Shift.
fn legend(key: Key) -> Option<u8> {
    use Key::*;
    let signs = [
        Space,
        Apostrophe,
        Backquote,
        Backslash,
        Comma,
        Equal,
        LeftBracket,
        Minus,
        Period,
        RightBracket,
        Semicolon,
        Slash,
    ];
    // minifb numbers the digits from 0, and then the letters.
    let digit_or_letter = char::from_digit(key as u32, 36).map(|character| character as u8);
    digit_or_letter.or_else(|| Some(b" '`\\,=[-.];/"[signs.iter().position(|&sign| sign == key)?]))
}

fn button(key: Key) -> u8 {
    match key {
        Key::LeftCtrl | Key::RightCtrl => buttons::A,
        Key::LeftAlt | Key::RightAlt => buttons::B,
        Key::LeftShift | Key::RightShift => buttons::SELECT,
        Key::Home => buttons::START,
        Key::Up => buttons::UP,
        Key::Down => buttons::DOWN,
        Key::Left => buttons::LEFT,
        Key::Right => buttons::RIGHT,
        _ => 0,
    }
}

#[cfg(test)]
mod tests {
    use super::Stroke::{Character, Down, Up};
    use super::*;

    fn after(strokes: &[Stroke]) -> Keyboard {
        Keyboard { waiting: strokes.iter().copied().collect(), ..Keyboard::new() }
    }

    #[test]
    fn a_tap_is_held_for_one_frame() {
        let mut keyboard = after(&[Down(Key::Left), Up(Key::Left), Character('x')]);
        assert_eq!(keyboard.controls(), [Control::Buttons(0x40)]);
        assert_eq!(keyboard.controls(), [Control::Buttons(0), Control::Key(b'x')]);
    }

    #[test]
    fn a_button_is_held_while_either_of_its_keys_is() {
        let mut keyboard = after(&[Down(Key::LeftShift), Down(Key::RightShift)]);
        keyboard.controls();
        keyboard.waiting.push_back(Up(Key::LeftShift));
        assert_eq!(keyboard.controls(), [Control::Buttons(0x04)]);
        keyboard.release_all();
        assert_eq!(keyboard.controls(), [Control::Buttons(0)]);
    }

    #[test]
    fn a_key_is_typed_once_whatever_character_the_host_gives_it() {
        for character in ['\x13', 's'] {
            let strokes = [Down(Key::LeftCtrl), Down(Key::S), Character(character)];
            assert_eq!(after(&strokes).controls(), [Control::Buttons(1), Control::Key(b's')]);
        }
        for (key, character, byte) in [(Key::Key3, '\x1b', b'3'), (Key::Slash, '/', b'/')] {
            let strokes = [Down(Key::LeftCtrl), Down(key), Character(character)];
            assert_eq!(after(&strokes).controls(), [Control::Buttons(1), Control::Key(byte)]);
        }
        let strokes = [Down(Key::Enter), Character('\r'), Down(Key::E), Character('é')];
        assert_eq!(after(&strokes).controls(), [0x0d, 0xc3, 0xa9].map(Control::Key));
    }
}
