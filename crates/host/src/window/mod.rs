//! The window that shows the Screen. The loop that runs the program controls the timing, and asks
//! the host for its events once a frame. The host queues events between frames, so none is lost.

mod input;
mod scaling;
#[cfg_attr(any(windows, target_os = "macos"), path = "native.rs")]
#[cfg_attr(not(any(windows, target_os = "macos")), path = "x11.rs")]
mod surface;

use std::rc::Rc;
use std::time::Duration;

use ublc_uxn::varvara::{Computer, Control, Picture};
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::platform::pump_events::EventLoopExtPumpEvents;
use winit::window::{Window as HostWindow, WindowId};

use self::input::InputQueue;
use self::scaling::Placement;
use self::surface::Surface;

/// The longest side of a window, in pixels. The scale is reduced so that a large Screen does not
/// give a huge window.
const LONGEST_SIDE: usize = 4096;

type WindowError = Box<dyn std::error::Error>;

/// A window that opens at the first call of `show`.
pub struct Window {
    /// The title to use if the program does not set one.
    name: String,
    scale: usize,
    /// A process can create only one event loop, so a failure is remembered and not retried.
    shown: Option<Result<OpenWindow, String>>,
}

struct OpenWindow {
    // The window is dropped before its event loop.
    view: WindowState,
    events: EventLoop<()>,
}

/// What the window shows, and the input that it has received.
struct WindowState {
    picture: Picture,
    scale: usize,
    title: String,
    has_pointer: bool,
    /// `None` at first, because winit can open a window only while it delivers an event.
    open: Option<(Surface, Rc<HostWindow>)>,
    /// The size of the window's contents. The user can change it.
    size: PhysicalSize<u32>,
    input: InputQueue,
    is_closed: bool,
    failure: Option<String>,
}

impl Window {
    pub fn new(name: &str, scale: usize) -> Window {
        Window { name: name.into(), scale, shown: None }
    }

    pub fn is_closed(&self) -> bool {
        matches!(&self.shown, Some(Ok(shown)) if shown.view.is_closed)
    }

    /// Returns the user's input since the last call.
    pub fn poll(&mut self) -> Vec<Control> {
        let Some(Ok(shown)) = &mut self.shown else { return Vec::new() };
        shown.handle_events();
        shown.view.input.controls()
    }

    /// Shows a picture other than the current one, if the window is open.
    pub fn show_picture(&mut self, picture: Picture) {
        if let Some(Ok(shown)) = &mut self.shown {
            let (title, has_pointer) = (shown.view.title.clone(), shown.view.has_pointer);
            shown.view.update(Some(picture), title, has_pointer);
            shown.handle_events();
        }
    }

    /// Shows the current picture. On failure, returns the reason.
    pub fn show(&mut self, computer: &mut Computer) -> Result<(), String> {
        let title = computer.title().unwrap_or_else(|| self.name.clone());
        let (mut picture, has_pointer) = (computer.new_picture(), !computer.uses_mouse());
        let shown = self.shown.get_or_insert_with(|| {
            let view = WindowState {
                picture: picture.take().unwrap_or_else(|| computer.picture()),
                scale: self.scale,
                title: title.clone(),
                has_pointer,
                open: None,
                size: PhysicalSize::default(),
                input: InputQueue::default(),
                is_closed: false,
                failure: None,
            };
            Ok(OpenWindow { view, events: surface::event_loop()? })
        });
        let shown = shown.as_mut().map_err(|cause| cause.clone())?;
        shown.view.update(picture, title, has_pointer);
        shown.handle_events();
        // Drawing fails after the window has been destroyed, but that is not an error.
        shown.view.failure.clone().filter(|_| !shown.view.is_closed).map_or(Ok(()), Err)
    }
}

impl OpenWindow {
    fn handle_events(&mut self) {
        self.events.pump_app_events(Some(Duration::ZERO), &mut self.view);
    }
}

impl WindowState {
    /// `picture` is `None` if it has not changed.
    fn update(&mut self, picture: Option<Picture>, title: String, has_pointer: bool) {
        let (old_size, has_changed) =
            ((self.picture.width, self.picture.height), picture.is_some());
        if let Some(picture) = picture {
            self.picture = picture;
        }
        if let Some((_, window)) = &self.open {
            if (self.picture.width, self.picture.height) != old_size {
                _ = window.request_inner_size(self.best_size(window.scale_factor()));
            }
            if has_changed {
                window.request_redraw();
            }
            if title != self.title {
                window.set_title(&title);
            }
            if has_pointer != self.has_pointer {
                window.set_cursor_visible(has_pointer);
            }
        }
        (self.title, self.has_pointer) = (title, has_pointer);
    }

    /// Returns the preferred size. The display's `zoom` is rounded to a whole number, so that all
    /// of the picture's pixels have the same size.
    fn best_size(&self, zoom: f64) -> PhysicalSize<u32> {
        let Picture { width, height, .. } = self.picture;
        let scale =
            (self.scale * (zoom.round() as usize).max(1)).min(LONGEST_SIDE / width.max(height));
        PhysicalSize::new((width * scale) as u32, (height * scale) as u32)
    }

    fn open(&self, host: &ActiveEventLoop) -> Result<(Surface, Rc<HostWindow>), WindowError> {
        let zoom = host.primary_monitor().map_or(1.0, |monitor| monitor.scale_factor());
        let attributes = HostWindow::default_attributes().with_inner_size(self.best_size(zoom));
        let window = Rc::new(host.create_window(attributes.with_title(&self.title))?);
        window.set_cursor_visible(self.has_pointer);
        window.request_redraw();
        Ok((Surface::new(&window)?, window))
    }

    fn handle(&mut self, event: WindowEvent) -> Result<(), WindowError> {
        let Some((surface, window)) = &mut self.open else { return Ok(()) };
        surface.notice(&event)?;
        let sides = (self.picture.width, self.picture.height);
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => self.is_closed = true,
            WindowEvent::Resized(size) => {
                self.size = size;
                window.request_redraw();
            }
            // A window that is minimised may have no pixels.
            WindowEvent::RedrawRequested if self.size.width > 0 && self.size.height > 0 => {
                let placement = Placement::new(sides, self.size.into());
                surface.draw(self.size, |pixels| placement.draw(&self.picture.pixels, pixels))?;
            }
            WindowEvent::CursorMoved { position, .. } => {
                let placement = Placement::new(sides, self.size.into());
                self.input.point(placement.pixel_at(position.into()));
            }
            event => self.input.take(event),
        }
        Ok(())
    }
}

impl ApplicationHandler for WindowState {
    fn resumed(&mut self, host: &ActiveEventLoop) {
        match self.open(host) {
            Ok(open) => (self.size, self.open) = (open.1.inner_size(), Some(open)),
            Err(cause) => self.failure = Some(cause.to_string()),
        }
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if let Err(cause) = self.handle(event) {
            self.failure = Some(cause.to_string());
        }
    }
}
