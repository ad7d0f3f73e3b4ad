//! The window that shows the Screen, and the host's mouse over it.

use std::time::{Duration, Instant};

use minifb::{MouseButton, MouseMode, ScaleMode, WindowOptions};

use super::keyboard::Keyboard;
use crate::uxn::varvara::{Computer, Control, Picture, buttons};

/// The scale is lowered where a side would be longer.
const LONGEST_SIDE: usize = 4096;

/// minifb does not say when a window has been uncovered, so even a still picture is redrawn.
const REDRAW: Duration = Duration::from_millis(200);

const MOUSE_BUTTONS: [(MouseButton, u8); 3] = [
    (MouseButton::Left, buttons::MOUSE_LEFT),
    (MouseButton::Middle, buttons::MOUSE_MIDDLE),
    (MouseButton::Right, buttons::MOUSE_RIGHT),
];

/// Appears when it is first shown.
pub struct Window {
    /// The title of a program that gives itself none.
    name: String,
    scale: usize,
    open: Option<Open>,
    keyboard: Keyboard,
    /// What the mouse has done since the last frame.
    mouse: Vec<Control>,
}

struct Open {
    window: minifb::Window,
    picture: Picture,
    drawn: Instant,
    title: String,
    has_pointer: bool,
    has_keyboard: bool,
    mouse_buttons: u8,
}

impl Window {
    pub fn new(name: &str, scale: usize) -> Window {
        Window {
            name: name.into(),
            scale,
            open: None,
            keyboard: Keyboard::new(),
            mouse: Vec::new(),
        }
    }

    pub fn is_closed(&self) -> bool {
        self.open.as_ref().is_some_and(|open| !open.window.is_open())
    }

    /// minifb gives only the mouse's present state, so a click is seen only by looking during it.
    pub fn look(&mut self) {
        if let Some(open) = &mut self.open {
            open.window.update();
            open.take_input(&mut self.mouse, &mut self.keyboard);
        }
    }

    /// What a person has done since the last call.
    pub fn poll(&mut self) -> Vec<Control> {
        self.look();
        self.keyboard.controls().into_iter().chain(self.mouse.drain(..)).collect()
    }

    /// Gives the reason if it cannot.
    pub fn show(&mut self, computer: &mut Computer) -> Result<(), String> {
        let title = computer.title().unwrap_or_else(|| self.name.clone());
        let picture = computer.new_picture();
        let has_changed = picture.is_some();
        let open = match (self.open.take(), picture) {
            (Some(open), None) => open,
            (Some(open), Some(picture)) if size(&picture) == size(&open.picture) => {
                Open { picture, ..open }
            }
            // minifb cannot resize a window, so a new size is a new window.
            (old, picture) => {
                drop(old);
                self.keyboard.release_all();
                self.create(&title, picture.unwrap_or_else(|| computer.picture()))?
            }
        };
        let open = self.open.insert(open);
        open.dress(title, !computer.uses_mouse());
        if has_changed || open.drawn.elapsed() > REDRAW {
            let Picture { width, height, ref pixels } = open.picture;
            open.window.update_with_buffer(pixels, width, height).map_err(cause)?;
            open.drawn = Instant::now();
            open.take_input(&mut self.mouse, &mut self.keyboard);
        }
        Ok(())
    }

    fn create(&self, title: &str, picture: Picture) -> Result<Open, String> {
        let (width, height) = size(&picture);
        let scale = self.scale.min(LONGEST_SIDE / width.max(height));
        let scale_mode = ScaleMode::AspectRatioStretch;
        let options = WindowOptions { resize: true, scale_mode, ..WindowOptions::default() };
        let mut window =
            minifb::Window::new(title, width * scale, height * scale, options).map_err(cause)?;
        // The caller keeps the time.
        window.set_target_fps(0);
        window.set_input_callback(Box::new(self.keyboard.listener()));
        Ok(Open {
            window,
            picture,
            drawn: Instant::now(),
            title: title.into(),
            has_pointer: true,
            has_keyboard: false,
            mouse_buttons: 0,
        })
    }
}

impl Open {
    fn dress(&mut self, title: String, has_pointer: bool) {
        if title != self.title {
            self.window.set_title(&title);
        }
        if has_pointer != self.has_pointer {
            self.window.set_cursor_visibility(has_pointer);
        }
        (self.title, self.has_pointer) = (title, has_pointer);
    }

    /// Has to follow each update, since the next forgets the wheel.
    fn take_input(&mut self, mouse: &mut Vec<Control>, keyboard: &mut Keyboard) {
        let has_keyboard = self.window.is_active();
        if self.has_keyboard && !has_keyboard {
            keyboard.release_all();
        }
        self.has_keyboard = has_keyboard;

        // A drag goes on past the edge.
        let mode = if self.mouse_buttons == 0 { MouseMode::Discard } else { MouseMode::Clamp };
        let place = self.window.get_unscaled_mouse_pos(mode);
        mouse
            .extend(place.map(|place| pointer(place, self.window.get_size(), size(&self.picture))));
        let held = MOUSE_BUTTONS.iter().filter(|button| self.window.get_mouse_down(button.0));
        self.mouse_buttons = held.map(|button| button.1).sum();
        mouse.push(Control::MouseButtons(self.mouse_buttons));

        // Hosts differ in how far one notch goes, and for them up and left are positive.
        let notch = |distance: f32| i16::from(distance < 0.0) - i16::from(distance > 0.0);
        let wheel = self.window.get_scroll_wheel();
        mouse.extend(wheel.map(|(x, y)| Control::Scroll { x: notch(x), y: notch(y) }));
    }
}

fn size(picture: &Picture) -> (usize, usize) {
    (picture.width, picture.height)
}

/// The pixel under a place in the window, where the picture is centred and as large as fits.
fn pointer(place: (f32, f32), window: (usize, usize), picture: (usize, usize)) -> Control {
    let scale = (window.0 as f32 / picture.0 as f32).min(window.1 as f32 / picture.1 as f32);
    let along = |place: f32, window: usize, side: usize| {
        let border = (window as f32 - side as f32 * scale) / 2.0;
        (((place - border) / scale) as u16).min(side as u16 - 1)
    };
    let (x, y) = (along(place.0, window.0, picture.0), along(place.1, window.1, picture.1));
    Control::Pointer { x, y }
}

fn cause(error: minifb::Error) -> String {
    match error {
        minifb::Error::WindowCreate(text) if text.starts_with("XOpenDisplay") => {
            "there is no display".into()
        }
        minifb::Error::WindowCreate(text) if text.starts_with("failed to load X") => {
            "there is no display, or libX11 or libXcursor is missing".into()
        }
        other => other.to_string(),
    }
}

#[test]
fn the_pointer_is_found_in_a_scaled_picture_with_borders() {
    let at = |x, y| pointer((x, y), (400, 100), (100, 50));
    assert_eq!(at(100.0, 0.0), Control::Pointer { x: 0, y: 0 });
    assert_eq!(at(203.0, 51.0), Control::Pointer { x: 51, y: 25 });
    assert_eq!(at(5.0, 99.0), Control::Pointer { x: 0, y: 49 });
    assert_eq!(at(399.0, 0.0), Control::Pointer { x: 99, y: 0 });
}
