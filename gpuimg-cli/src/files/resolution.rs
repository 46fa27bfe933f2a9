//! How many pixels go to a unit of length.

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Resolution {
    /// Pixels to the unit along x and y, as fractions.
    pub density: [(u32, u32); 2],
    pub unit: Unit,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unit {
    /// The densities give only the shape of a pixel, unless ImageJ's description names a unit.
    None,
    Inch,
    Centimetre,
}

impl Resolution {
    /// For the formats that require one.
    pub const UNKNOWN: Self = Self { density: [(1, 1); 2], unit: Unit::None };

    /// `None` if it says nothing.
    pub fn new(density: [(u32, u32); 2], unit: Unit) -> Option<Self> {
        Some(Self { density, unit }).filter(|&resolution| resolution != Self::UNKNOWN)
    }

    /// The nearest whole numbers of pixels to so many `centimetres`, if `T` holds them. With no unit they must be exact.
    pub fn whole<T: TryFrom<u64>>(self, centimetres: f64) -> Option<(T, T)> {
        let units = match self.unit {
            Unit::None => 1.0,
            Unit::Inch => centimetres / INCH,
            Unit::Centimetre => centimetres,
        };
        let [x, y] = self.density.map(|(pixels, per)| {
            let exact = f64::from(pixels) / f64::from(per) * units;
            let is_held = exact >= 1.0 && (self.unit != Unit::None || exact.fract() == 0.0);
            T::try_from(exact.round() as u64).ok().filter(|_| is_held)
        });
        x.zip(y)
    }
}

/// In centimetres.
pub const INCH: f64 = 2.54;
