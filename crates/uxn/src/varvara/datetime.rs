//! The Datetime device, which gives a program the local date and time.

use jiff::SignedDuration;
use jiff::civil::{self, DateTime};

use super::FRAME_RATE;

pub const BASE: u8 = 0xc0;
const LAST_PORT: u8 = 0xca;

#[derive(Clone, Copy, Debug)]
pub struct LocalTime {
    pub now: DateTime,
    pub is_summer_time: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Clock {
    /// Asks the host for the time whenever a port is read.
    Host(fn() -> LocalTime),
    /// Shows this time until the first frame, and gains a second every 60 frames.
    Fixed(DateTime),
    /// Shows this time until the caller sets another clock.
    Stopped(LocalTime),
}

impl Default for Clock {
    fn default() -> Clock {
        Clock::Fixed(civil::date(2000, 1, 1).at(0, 0, 0, 0))
    }
}

pub struct Datetime {
    pub clock: Clock,
    frames: i64,
}

impl Datetime {
    pub fn new(clock: Clock) -> Datetime {
        Datetime { clock, frames: 0 }
    }

    pub fn count_frames(&mut self, count: u32) {
        self.frames += i64::from(count);
    }

    pub fn input(&self, port: u8) -> Option<u8> {
        (port <= LAST_PORT).then(|| self.ports()[usize::from(port - BASE)])
    }

    fn ports(&self) -> [u8; 11] {
        let LocalTime { now, is_summer_time } = self.now();
        let year = now.year().to_be_bytes();
        let day_of_year = (now.day_of_year() - 1).to_be_bytes();
        let weekday = now.weekday().to_sunday_zero_offset();
        let [month, day, hour, minute, second, weekday] =
            [now.month() - 1, now.day(), now.hour(), now.minute(), now.second(), weekday]
                .map(i8::cast_unsigned);
        [
            year[0],
            year[1],
            month,
            day,
            hour,
            minute,
            second,
            weekday,
            day_of_year[0],
            day_of_year[1],
            is_summer_time.into(),
        ]
    }

    fn now(&self) -> LocalTime {
        match self.clock {
            Clock::Host(now) => now(),
            Clock::Stopped(time) => time,
            Clock::Fixed(start) => {
                let passed = SignedDuration::from_secs(self.frames / i64::from(FRAME_RATE));
                LocalTime { now: start.saturating_add(passed), is_summer_time: false }
            }
        }
    }
}
