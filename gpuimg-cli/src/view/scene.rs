//! One frame, from its bytes to the textures that the window draws.

use anyhow::Result;
use gpuimg_core::{
    Alpha, Color, Device, Frame, Image, Pipeline, Primaries, Rect, Sample, Spec, Stream, Transfer,
};
use gpuimg_filters::{Chain, ConvertColor, Destination, Premultiply, Step, Swizzle};
use gpuimg_gl::{Context, InternalFormat, Mapping, Pyramid, Reducer, Source, Texture};

use super::Args;
use super::controls::Mode;
use crate::files;
use crate::input::Further;

/// What textures hold, so that exposure and averages are of light.
const LINEAR: Color = Color::new(Primaries::Bt709, Transfer::Linear);

/// The pipelines for one input and one reading of the steps.
pub struct Plan {
    further: Further,
    before: Route,
    after: Route,
}

struct Route {
    steps: Pipeline,
    /// From their result to premultiplied RGBA.
    display: Pipeline,
}

impl Plan {
    pub fn new(device: &Device, args: &Args, input: Spec) -> Result<Self> {
        let further = Further::read(&args.input)?;
        let after = Route::new(device, further.page(0)?.after(input)?, &args.steps)?;
        Ok(Self { further, before: Route::new(device, input, &[])?, after })
    }
}

impl Route {
    fn new(device: &Device, input: Spec, steps: &[Step]) -> Result<Self> {
        let steps = Chain::new(input, steps, Destination::Image)?.pipeline;
        let result = steps.spec();
        let rgba = match (result.format().channels(), result.alpha()) {
            (1, _) => "rrr1",
            (2, Alpha::None) => "rg01",
            (2, _) => "rrrg",
            (_, Alpha::None) => "rgb1",
            _ => "rgba",
        };
        // Players show ordinary video as if it were sRGB.
        let color = if result.color() == Color::BT709 { Color::SRGB } else { result.color() };
        let sample = if result.format().sample() == Sample::F32 { Sample::F32 } else { Sample::F16 };
        let mut display = Pipeline::builder(result)
            .then(Swizzle::new(rgba)?)?
            .then(ConvertColor::to(LINEAR).source(color).sample(sample))?;
        if result.alpha() == Alpha::Straight {
            display = display.then(Premultiply)?;
        }
        Ok(Self { steps: steps.build(device), display: display.build(device) })
    }
}

/// A picture in its own units, and for display.
pub struct Side {
    pub image: Image,
    pub texture: Texture,
}

pub struct Scene {
    pub before: Side,
    pub after: Side,
    pub pyramid: Pyramid,
    pub stream: Stream,
    reducer: Reducer,
}

impl Scene {
    pub fn new(device: &Device, context: &Context) -> Result<Self> {
        let stream = device.stream()?;
        let side = || {
            let texture = Texture::new(context, InternalFormat::RGBA16F, 1, 1)?;
            anyhow::Ok(Side { image: Image::<u8>::new(&stream, 1, 1)?.into_dynamic(), texture })
        };
        let (before, after) = (side()?, side()?);
        Ok(Self { before, after, pyramid: Pyramid::default(), reducer: Reducer::new(context)?, stream })
    }

    /// Makes what `mode` shows. If a step fails, nothing changes.
    pub fn render(&mut self, plan: &Plan, bytes: &[u8], mode: Mode) -> Result<()> {
        let stream = &self.stream;
        self.after.load(
            stream,
            &plan.after,
            &plan.further.page(0)?.upload_after(stream, *plan.after.steps.input(), bytes)?,
        )?;
        match mode {
            Mode::Result => Ok(()),
            Mode::Split => self.before.load(
                stream,
                &plan.before,
                &Frame::from_bytes(stream, *plan.before.steps.input(), bytes)?,
            ),
            Mode::Pyramid => Ok(self.reducer.pyramid_into(&self.after.texture, &mut self.pyramid)?),
        }
    }

    /// The light of one texel of a level.
    pub fn mean_at(&mut self, level: usize, [x, y]: [usize; 2]) -> Result<[f64; 4]> {
        Ok(self.reducer.mean(Source::region(&self.pyramid.levels()[level], Rect::new(x, y, 1, 1)))?)
    }
}

impl Side {
    pub fn size(&self) -> [f64; 2] {
        [self.image.width() as f64, self.image.height() as f64]
    }

    pub fn values_at(&self, stream: &Stream, [x, y]: [usize; 2]) -> Result<Vec<f32>> {
        let (bytes, sample) =
            (self.image.region(Rect::new(x, y, 1, 1))?.to_bytes(stream)?, self.image.format().sample());
        Ok(bytes
            .chunks(sample.bytes())
            .map(|bytes| (files::load(sample, bytes) * sample.full_scale()) as f32)
            .collect())
    }

    fn load(&mut self, stream: &Stream, route: &Route, frame: &Frame) -> Result<()> {
        let (image, texture) = (route.steps.apply(stream, frame)?, &self.texture);
        // SAFETY: only this thread has the texture.
        unsafe {
            texture.context().load_texture_through(
                stream,
                texture.name(),
                &route.display,
                &image,
                Mapping::RGB,
            )
        }?;
        self.image = image;
        Ok(())
    }
}
