//! What the keys and the mouse do.

use winit::event::{MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{Key, NamedKey};

use super::camera::Camera;

pub const HELP: &str = "Controls:
  wheel, + -     zoom                     0, 1     fit the window; actual size
  drag, arrows   pan                      [ ]      exposure, by half a stop
  s              before and after         right button   move the split
  p              the pyramid's levels     space, .       pause; next frame
  q, Escape      quit                     The title has the value of the pixel under the pointer.";

const PAN_PIXELS: f64 = 64.0;
/// The zoom doubles in this many notches of a wheel, or pixels of a touchpad.
const NOTCHES_TO_DOUBLE: f64 = 4.0;
const PIXELS_TO_DOUBLE: f64 = 200.0;
const MOST_STOPS: f32 = 40.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Mode {
    #[default]
    Result,
    Split,
    Pyramid,
}

pub enum Outcome {
    Nothing,
    /// Only the pointer has moved.
    Pointed,
    Changed,
    Quit,
}

#[derive(Default)]
pub struct Controls {
    pub mode: Mode,
    /// `None` while the picture is fitted to the window.
    pub camera: Option<Camera>,
    /// How far the split is from the middle, as a fraction of the window's width.
    pub split: f64,
    pub stops: f32,
    pub is_paused: bool,
    pub wants_one_frame: bool,
    pub pointer: Option<[f64; 2]>,
    held: Option<MouseButton>,
}

impl Controls {
    /// `camera` is what the window, of size `window`, shows now.
    pub fn handle(&mut self, event: &WindowEvent, camera: Camera, window: [f64; 2]) -> Outcome {
        let middle = window.map(|side| side / 2.0);
        match event {
            WindowEvent::CloseRequested => return Outcome::Quit,
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } if event.state.is_pressed() => {
                return self.press(event.logical_key.as_ref(), camera, middle);
            }
            WindowEvent::MouseWheel { delta, .. } => {
                let doublings = match *delta {
                    MouseScrollDelta::LineDelta(_, notches) => f64::from(notches) / NOTCHES_TO_DOUBLE,
                    MouseScrollDelta::PixelDelta(pixels) => pixels.y / PIXELS_TO_DOUBLE,
                };
                self.camera = Some(camera.zoomed(doublings.exp2(), self.pointer.unwrap_or(middle)));
            }
            WindowEvent::MouseInput { state, button, .. } => {
                self.held = state.is_pressed().then_some(*button)
            }
            WindowEvent::CursorMoved { position, .. } => {
                let [x, y] =
                    self.pointer.replace([position.x, position.y]).unwrap_or([position.x, position.y]);
                match self.held {
                    Some(MouseButton::Left) => {
                        self.camera = Some(camera.moved([position.x - x, position.y - y]))
                    }
                    Some(_) => {}
                    None => return Outcome::Pointed,
                }
            }
            WindowEvent::CursorLeft { .. } => self.pointer = None,
            _ => return Outcome::Nothing,
        }
        if let (Some(MouseButton::Right), Some([x, _])) = (self.held, self.pointer) {
            self.split = (x / window[0] - 0.5).clamp(-0.5, 0.5);
        }
        Outcome::Changed
    }

    fn press(&mut self, key: Key<&str>, camera: Camera, middle: [f64; 2]) -> Outcome {
        let zoomed = |factor| Some(camera.zoomed(factor, middle));
        let moved = |x: f64, y: f64| Some(camera.moved([x * PAN_PIXELS, y * PAN_PIXELS]));
        match key {
            Key::Named(NamedKey::Escape) | Key::Character("q" | "Q") => return Outcome::Quit,
            Key::Character("+" | "=") => self.camera = zoomed(2.0),
            Key::Character("-") => self.camera = zoomed(0.5),
            Key::Character("0") => self.camera = None,
            Key::Character("1") => self.camera = zoomed(1.0 / camera.zoom),
            Key::Named(NamedKey::ArrowLeft) => self.camera = moved(1.0, 0.0),
            Key::Named(NamedKey::ArrowRight) => self.camera = moved(-1.0, 0.0),
            Key::Named(NamedKey::ArrowUp) => self.camera = moved(0.0, 1.0),
            Key::Named(NamedKey::ArrowDown) => self.camera = moved(0.0, -1.0),
            Key::Character("[") => self.stops = (self.stops - 0.5).max(-MOST_STOPS),
            Key::Character("]") => self.stops = (self.stops + 0.5).min(MOST_STOPS),
            Key::Character("s" | "S") => self.toggle(Mode::Split),
            Key::Character("p" | "P") => self.toggle(Mode::Pyramid),
            Key::Named(NamedKey::Space) => self.is_paused = !self.is_paused,
            Key::Character(".") => (self.is_paused, self.wants_one_frame) = (true, true),
            _ => return Outcome::Nothing,
        }
        Outcome::Changed
    }

    fn toggle(&mut self, mode: Mode) {
        // The pyramid is laid out otherwise.
        if [self.mode, mode].contains(&Mode::Pyramid) {
            self.camera = None;
        }
        self.mode = if self.mode == mode { Mode::Result } else { mode };
    }
}
