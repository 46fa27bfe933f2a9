//! Borrowed frames: the views that a pipeline reads and writes.

use smallvec::SmallVec;

use super::{MOST_PLANES, Spec};
use crate::stream::Access;
use crate::{Error, Frame, Image, Layout, Rect, Result, View, ViewMut};

/// A readable frame: views that are known to fit its [`Spec`]. An image or a view converts to one, and so does a
/// pair of them, whose second is a [further source](super::Storage::WithSources).
#[derive(Clone, Copy, Debug)]
pub struct Planes<'a> {
    spec: Spec,
    /// The first `count` are real.
    views: [View<'a>; MOST_PLANES],
    count: usize,
    /// Whether the second view holds both chroma planes, two rows to a line.
    folded: bool,
}

/// A writable frame.
#[derive(Debug)]
pub struct PlanesMut<'a>(Planes<'a>);

impl<'a> Planes<'a> {
    /// A frame from one view for each of [`Spec::planes`], and then each further source.
    ///
    /// # Errors
    /// [`Error::Invalid`] if a plane is missing or does not fit.
    pub fn new(spec: Spec, views: impl IntoIterator<Item = View<'a>>) -> Result<Self> {
        let views: SmallVec<[View<'a>; MOST_PLANES]> = views.into_iter().collect();
        let count = spec.planes().len() + spec.sources().count();
        if views.len() != count {
            return Err(Error::Invalid(format!("{spec} takes {count} planes, not {}", views.len())));
        }
        for (index, (view, plane)) in views.iter().zip(spec.planes()).enumerate() {
            plane.check_matches(view.layout()).map_err(|_| {
                let (width, height, format) = (plane.width(), plane.height(), plane.format());
                Error::Invalid(format!(
                    "plane {index} of {spec} must be {width}x{height} {format}, and is {view:?}"
                ))
            })?;
        }
        views[1..]
            .iter()
            .zip(spec.sources())
            .try_for_each(|(view, format)| view.layout().check_format(format))?;
        Ok(Self::trusted(spec, views))
    }

    /// A frame whose planes follow each other in `buffer`, a view of any format. It either has no gaps and
    /// is [`Spec::packed_bytes`] long, or has lines as long as a row of the first plane, as a packed frame
    /// uploaded to a pitched image does: planar chroma then lies two rows to a line.
    ///
    /// # Errors
    /// [`Error::Invalid`] if it is neither.
    pub fn packed<P: 'a>(spec: Spec, buffer: impl Into<View<'a, P>>) -> Result<Self> {
        let buffer = buffer.into().into_dynamic();
        let (lines, first) = (*buffer.layout(), spec.planes().next().expect("a frame has a plane"));
        let is_gapless = lines.extent() == lines.row_bytes() * lines.height();
        let fits_lines =
            |plane: Layout| [plane.row_bytes(), 2 * plane.row_bytes()].contains(&lines.row_bytes());
        let has_lines = first.row_bytes() == lines.row_bytes() && spec.planes().all(fits_lines);
        if lines.row_bytes() * lines.height() != spec.packed_bytes() || !(is_gapless || has_lines) {
            return Err(Error::Invalid(format!(
                "{buffer:?} is not a packed {spec}: give {} bytes with no gaps or, at an even width, in lines of {}",
                spec.packed_bytes(),
                first.row_bytes()
            )));
        }

        let mut offset = 0;
        let mut next = |plane: Layout| {
            let plane = if is_gapless { plane } else { plane.with_pitch(lines.pitch())? };
            let start = offset;
            offset += plane.pitch() * plane.height();
            buffer.reinterpret(start, plane)
        };
        if is_gapless || spec.planes().all(|plane| plane.row_bytes() == lines.row_bytes()) {
            let views: Result<SmallVec<[_; MOST_PLANES]>> = spec.planes().map(next).collect();
            return Self::new(spec, views?);
        }
        let chroma =
            buffer.region(Rect::new(0, first.height(), lines.width(), lines.height() - first.height()))?;
        Ok(Self { folded: true, ..Self::trusted(spec, [next(first)?, chroma]) })
    }

    /// The same image, with `source` as one more further source.
    ///
    /// # Errors
    /// As [`Spec::with_source`].
    pub fn with_source<P: 'a>(self, source: impl Into<View<'a, P>>) -> Result<Self> {
        let source = source.into().into_dynamic();
        Ok(Self { spec: self.spec.with_source(source.format())?, ..self }.followed_by(&[source]))
    }

    /// What the frame is.
    pub fn spec(&self) -> &Spec {
        &self.spec
    }

    /// The view of each plane, and then of each further source.
    pub fn views(&self) -> &[View<'a>] {
        &self.views[..self.count]
    }

    /// The frame itself, and its further sources.
    pub(crate) fn split_sources(&self) -> (Self, &[View<'a>]) {
        let count = self.count - self.spec.sources().count();
        (Self { spec: self.spec.without_sources(), count, ..*self }, &self.views()[count..])
    }

    /// With more views after its own, for a pass that takes them.
    pub(crate) fn followed_by(mut self, sources: &[View<'a>]) -> Self {
        self.views[self.count..][..sources.len()].copy_from_slice(sources);
        Self { count: self.count + sources.len(), ..self }
    }

    /// Whether the second view holds both chroma planes, two rows to a line: see [`Planes::packed`].
    pub fn is_folded(&self) -> bool {
        self.folded
    }

    /// `views` fit `spec`.
    fn trusted(spec: Spec, views: impl IntoIterator<Item = View<'a>>) -> Self {
        let views: SmallVec<[View<'a>; MOST_PLANES]> = views.into_iter().collect();
        Self {
            spec,
            views: std::array::from_fn(|index| views[index % views.len()]),
            count: views.len(),
            folded: false,
        }
    }
}

impl<'a> PlanesMut<'a> {
    /// As [`Planes::new`].
    pub fn new(spec: Spec, views: impl IntoIterator<Item = ViewMut<'a>>) -> Result<Self> {
        Planes::new(spec, views.into_iter().map(ViewMut::into_view)).map(Self)
    }

    /// As [`Planes::packed`].
    pub fn packed<P: 'a>(spec: Spec, buffer: impl Into<ViewMut<'a, P>>) -> Result<Self> {
        Planes::packed(spec, buffer.into().into_view()).map(Self)
    }

    /// The same frame, to read.
    pub fn planes(&self) -> Planes<'_> {
        self.0
    }

    pub(crate) fn reborrow(&mut self) -> PlanesMut<'_> {
        PlanesMut(self.0)
    }

    /// The writes of a run into this frame, for the submit that follows its recording.
    pub(crate) fn writes(&self) -> impl Iterator<Item = Access<'a>> + use<'a> {
        Self(self.0).into_views().map(ViewMut::write)
    }

    /// As [`Planes::views`], to write.
    pub fn into_views(self) -> impl Iterator<Item = ViewMut<'a>> {
        self.0.views.into_iter().take(self.0.count).map(ViewMut::new)
    }
}

impl<'a, P> From<View<'a, P>> for Planes<'a> {
    fn from(view: View<'a, P>) -> Self {
        Self {
            spec: (*view.layout()).into(),
            views: [view.into_dynamic(); MOST_PLANES],
            count: 1,
            folded: false,
        }
    }
}

impl<'a, P> From<&'a Image<P>> for Planes<'a> {
    fn from(image: &'a Image<P>) -> Self {
        image.view().into()
    }
}

impl<'a, P: 'a, Q: 'a> From<(View<'a, P>, View<'a, Q>)> for Planes<'a> {
    fn from((image, source): (View<'a, P>, View<'a, Q>)) -> Self {
        Self::from(image).with_source(source).expect("one image can have a further source")
    }
}

impl<'a, P, Q> From<(&'a Image<P>, &'a Image<Q>)> for Planes<'a> {
    fn from((image, source): (&'a Image<P>, &'a Image<Q>)) -> Self {
        (image.view(), source.view()).into()
    }
}

impl<'a> From<&'a Frame> for Planes<'a> {
    fn from(frame: &'a Frame) -> Self {
        Self::trusted(*frame.spec(), frame.planes().iter().map(Image::view))
    }
}

impl<'a, P> From<ViewMut<'a, P>> for PlanesMut<'a> {
    fn from(view: ViewMut<'a, P>) -> Self {
        Self(view.into_view().into())
    }
}

impl<'a, P> From<&'a mut Image<P>> for PlanesMut<'a> {
    fn from(image: &'a mut Image<P>) -> Self {
        image.view_mut().into()
    }
}

impl<'a> From<&'a mut Frame> for PlanesMut<'a> {
    fn from(frame: &'a mut Frame) -> Self {
        Self(Planes::from(&*frame))
    }
}
