//! `gpuimg view` in a real window, driven by xdotool and judged by screenshots.

use std::io::Read;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use gpuimg_core::Rect;
use libtest_mimic::Trial;

use super::support::x11::Screen;
use crate::support::needs::{Need, Skipped};
use crate::support::{PHOTOGRAPH, Workspace, decode_rgb, ensure_says, npy, raster, trials};

/// The first picture may wait for the C++ compiler, on a busy machine.
const PATIENCE: Duration = Duration::from_secs(60);
const BACKGROUND: [u8; 3] = [32; 3];
const INVERT: &str =
    "__device__ float4 point(float4 p) { return make_float4(1 - p.x, 1 - p.y, 1 - p.z, p.w); }";

pub fn trials() -> Vec<Trial> {
    trials![
        a_photograph_is_shown_exactly_and_can_be_explored,
        changed_files_reload_and_bad_ones_leave_the_picture,
        video_plays_pauses_and_steps,
        failures_at_the_start_name_their_cause,
    ]
}

struct Viewer {
    child: Child,
    screen: Screen,
}

impl Viewer {
    /// Its window is 640x480, at the screen's top left.
    fn open(workspace: &Workspace, arguments: &str) -> Result<Self> {
        let screen = Screen::start()?;
        let child =
            workspace.command(arguments)?.env("DISPLAY", &screen.name).stderr(Stdio::piped()).spawn()?;
        let mut viewer = Self { child, screen };
        viewer.until_title_has("%")?;
        viewer.xdotool("search --name gpuimg windowfocus --sync").map(|_| viewer)
    }

    fn xdotool(&self, arguments: &str) -> Result<String> {
        let output =
            Command::new("xdotool").args(arguments.split(' ')).env("DISPLAY", &self.screen.name).output();
        let output =
            output.map_err(|error| Need::Xvfb.missing(format!("xdotool does not start: {error}")))?;
        Ok(String::from_utf8_lossy(&output.stdout).into())
    }

    fn title(&self) -> Result<String> {
        self.xdotool("search --name gpuimg getwindowname")
    }

    fn until(&mut self, check: impl Fn(&Self) -> Result<()>) -> Result<()> {
        let start = Instant::now();
        loop {
            match check(self) {
                Err(error) if self.child.try_wait()?.is_some() => {
                    bail!("{error}, and it ended: {}", self.quit()?)
                }
                Err(error) if start.elapsed() > PATIENCE || error.is::<Skipped>() => {
                    return Err(error);
                }
                Err(_) => std::thread::sleep(Duration::from_millis(40)),
                Ok(()) => return Ok(()),
            }
        }
    }

    fn until_title_has(&mut self, phrase: &str) -> Result<()> {
        self.until(|viewer| ensure_says(&viewer.title()?, &[phrase]))
    }

    fn until_shows(&mut self, area: Rect, colors: &[[u8; 3]]) -> Result<()> {
        self.until(|viewer| {
            let found = viewer.screen.shot(area);
            let wrong = found.iter().zip(colors).position(|(found, expected)| found != expected);
            wrong
                .map_or(Ok(()), |at| bail!("pixel {at} of {area:?} is {:?}, not {:?}", found[at], colors[at]))
        })
    }

    fn until_pixel(&mut self, x: usize, y: usize, color: [u8; 3]) -> Result<()> {
        self.until_shows(Rect::new(x, y, 1, 1), &[color])
    }

    /// Gives what it said on standard error.
    fn quit(&mut self) -> Result<String> {
        self.xdotool("key q")?;
        let mut said = String::new();
        self.child.stderr.take().context("no pipe")?.read_to_string(&mut said)?;
        ensure!(self.child.wait()?.success(), "it failed: {said}");
        Ok(said)
    }
}

impl Drop for Viewer {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn ensure_lacks(title: &str, phrase: &str) -> Result<()> {
    ensure!(!title.contains(phrase), "{phrase:?} is in {title:?}");
    Ok(())
}

fn a_photograph_is_shown_exactly_and_can_be_explored() -> Result<()> {
    let (workspace, photo) = (Workspace::new()?, decode_rgb(PHOTOGRAPH)?);
    workspace.write("cat.png", PHOTOGRAPH)?;
    workspace.write("invert.cu", INVERT)?;
    let before = |x, y| [0, 1, 2].map(|channel| photo.bits(x, y, channel) as u8);
    let after = |x, y| before(x, y).map(|value| 255 - value);
    let mut viewer = Viewer::open(&workspace, "view cat.png kernel:invert.cu")?;
    let whole = Vec::from_iter((0..451 * 300).map(|index| after(index % 451, index / 451)));
    viewer.until_shows(Rect::new(94, 90, 451, 300), &whole)?;
    viewer.until_pixel(93, 90, BACKGROUND)?;

    viewer.xdotool("mousemove 194 140")?;
    let [red, green, blue] = after(100, 50);
    viewer.until_title_has(&format!("cat.png | 451x300 u8x3 | 100% | (100, 50): {red} {green} {blue}"))?;
    viewer.xdotool("key s")?;
    viewer
        .until_shows(Rect::new(318, 100, 4, 1), &[before(224, 10), BACKGROUND, BACKGROUND, after(227, 10)])?;
    viewer.xdotool("mousemove 400 140 click 3 mousemove 390 140")?;
    viewer.until_pixel(390, 100, before(296, 10))?;
    viewer.until_title_has("before (296, 50)")?;

    viewer.xdotool("key s mousemove 300 200 mousedown 1 mousemove 290 210 mouseup 1")?;
    viewer.until_shows(Rect::new(84, 100, 451, 300), &whole)?;
    viewer.xdotool("key plus")?;
    viewer.until_shows(Rect::new(320, 240, 3, 1), &[after(236, 140), after(236, 140), after(237, 140)])?;
    viewer.xdotool("click --repeat 4 --delay 1 4")?;
    viewer.until_shows(Rect::new(290, 210, 2, 1), &[after(221, 125); 2])?;
    viewer.until(|viewer| ensure_lacks(&viewer.title()?, "200%"))?;
    viewer.xdotool("key 0")?;
    viewer.until_shows(Rect::new(94, 90, 451, 300), &whole)?;
    viewer.quit().map(drop)
}

fn changed_files_reload_and_bad_ones_leave_the_picture() -> Result<()> {
    let workspace = Workspace::new()?;
    workspace.write("in.npy", npy(&raster("f32x1", "8 0; 0 0")))?;
    workspace.write("gain.cuh", "#define GAIN 1")?;
    workspace.write(
        "k.cu",
        "#include \"gain.cuh\"\n__device__ float4 point(float4 p) { p.x *= GAIN; return p; }",
    )?;
    let mut viewer = Viewer::open(&workspace, "view in.npy kernel:k.cu --transfer linear")?;
    viewer.until_pixel(200, 100, [255; 3])?;
    viewer.xdotool("key --delay 1 bracketleft bracketleft bracketleft bracketleft bracketleft bracketleft bracketleft bracketleft bracketleft bracketleft")?;
    viewer.until_pixel(200, 100, [137; 3])?;

    // The picture beside its one level, whose light is a quarter of the bright pixel's.
    viewer.xdotool("key p mousemove 500 240")?;
    viewer.until_pixel(500, 240, [71; 3])?;
    viewer.until_title_has("-5 stops | mean light of 2x2 at (0, 0): 2 2 2 1")?;
    viewer.xdotool("key p")?;

    workspace.write("gain.cuh", "#define GAIN nonsense")?;
    viewer.until_title_has("did not compile")?;
    viewer.until_pixel(200, 100, [137; 3])?;
    workspace.write("gain.cuh", "#define GAIN 0.25f")?;
    viewer.until_pixel(200, 100, [71; 3])?;
    workspace.write("in.npy", "half a file")?;
    viewer.until_title_has("cannot read in.npy")?;
    viewer.until_pixel(200, 100, [71; 3])?;
    workspace.write("in.npy", npy(&raster("f32x1", "32 32 32")))?;
    viewer.until_pixel(600, 240, [137; 3])?;
    viewer.until(|viewer| ensure_lacks(&viewer.title()?, "error"))?;
    ensure_says(&viewer.quit()?, &["nonsense", "k.cu"])
}

fn video_plays_pauses_and_steps() -> Result<()> {
    let workspace = Workspace::new()?;
    let frame = |luma: u8| [&b"FRAME\n"[..], &[luma; 4], &[128; 2]].concat();
    workspace.write(
        "in.y4m",
        [b"YUV4MPEG2 W2 H2 F2:1 C420mpeg2\n".to_vec(), frame(16), frame(128), frame(235)].concat(),
    )?;
    let mut viewer = Viewer::open(&workspace, "view in.y4m")?;
    let grays = [0, 130, 255];
    [1, 2, 0].into_iter().try_for_each(|index| viewer.until_pixel(320, 240, [grays[index]; 3]))?;

    viewer.xdotool("key space key bracketright key bracketleft key 1")?;
    viewer.until_title_has("100%")?;
    let shown = viewer.screen.shot(Rect::new(320, 240, 1, 1))[0][0];
    let next = (grays.iter().position(|&gray| gray == shown).context("no frame is shown")? + 1) % 3;
    std::thread::sleep(Duration::from_millis(700));
    ensure!(viewer.screen.shot(Rect::new(320, 240, 1, 1)) == [[shown; 3]], "it did not pause");
    viewer.xdotool("key period")?;
    viewer.until_title_has(&format!("frame {}", next + 1))?;
    viewer.until_pixel(320, 240, [grays[next]; 3])?;
    viewer.quit().map(drop)
}

fn failures_at_the_start_name_their_cause() -> Result<()> {
    let mut workspace = Workspace::new()?;
    workspace.write("cat.png", PHOTOGRAPH)?;
    workspace.set("DISPLAY", "");
    workspace.fails("view cat.png", 1, &["cannot open a window", "DISPLAY", "gpuimg run"])?;
    workspace.fails("view cat.png median:4", 2, &["4"])?;

    let screen = Screen::start()?;
    workspace.set("DISPLAY", screen.name.clone().leak());
    workspace.fails("view dog.png", 1, &["cannot read dog.png"])?;
    workspace.write("k.cu", "__device__ float4 point(float4 p) { return nonsense; }")?;
    workspace.fails("view cat.png kernel:k.cu", 1, &["did not compile", "nonsense"])
}
