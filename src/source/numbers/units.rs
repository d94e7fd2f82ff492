//! Units, so that `2 s` can rest on `2000 ms`, and `150 s` can't rest on `150 ms`.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dimension {
    Time,
    Data,
    Length,
    Mass,
    Power,
    Frequency,
    Share,
}

#[derive(Debug, PartialEq)]
pub struct Unit {
    pub dimension: Dimension,
    /// In seconds, bytes and so on. A kilobyte has two.
    pub sizes: &'static [f64],
    /// Their letter case counts.
    symbols: &'static [&'static str],
    /// In the singular.
    names: &'static [&'static str],
}

const fn unit(
    dimension: Dimension,
    sizes: &'static [f64],
    symbols: &'static [&'static str],
    names: &'static [&'static str],
) -> Unit {
    Unit { dimension, sizes, symbols, names }
}

const KIB: f64 = 1024.0;
const DAY: f64 = 86_400.0;

pub static UNITS: &[Unit] = {
    use Dimension::*;
    &[
        unit(Time, &[1e-9], &["ns"], &["nanosecond", "nano"]),
        unit(Time, &[1e-6], &["µs", "μs"], &["microsecond", "micro", "usec"]),
        unit(Time, &[1e-3], &["ms", "MS", "Ms"], &["millisecond", "milli", "msec"]),
        unit(Time, &[1.0], &["s"], &["second", "sec"]),
        unit(Time, &[60.0], &[], &["minute", "min"]),
        unit(Time, &[3600.0], &["h"], &["hour", "hr", "hourly"]),
        unit(Time, &[DAY], &["d"], &["day", "daily"]),
        unit(Time, &[7.0 * DAY], &[], &["week", "weekly"]),
        unit(Time, &[30.0 * DAY, 365.0 * DAY / 12.0], &[], &["month", "monthly"]),
        unit(Time, &[365.0 * DAY], &[], &["year", "yearly", "annual"]),
        unit(Time, &[3650.0 * DAY], &[], &["decade"]),
        unit(Data, &[0.125], &[], &["bit"]),
        unit(Data, &[1.0], &[], &["byte", "octet"]),
        unit(Data, &[1e3, KIB], &["kB", "KB", "KiB", "kb"], &["kilobyte", "kibibyte"]),
        unit(Data, &[1e6, KIB * KIB], &["MB", "MiB", "mb"], &["megabyte", "mebibyte"]),
        unit(Data, &[1e9, KIB * KIB * KIB], &["GB", "GiB", "gb"], &["gigabyte", "gibibyte"]),
        unit(Data, &[1e12, KIB * KIB * KIB * KIB], &["TB", "TiB"], &["terabyte"]),
        unit(Length, &[1e-3], &["mm"], &["millimetre", "millimeter"]),
        unit(Length, &[1e-2], &["cm"], &["centimetre", "centimeter"]),
        unit(Length, &[1.0], &[], &["metre", "meter"]),
        unit(Length, &[1e3], &["km"], &["kilometre", "kilometer"]),
        unit(Length, &[0.0254], &[], &["inch", "inche"]),
        unit(Length, &[0.3048], &["ft"], &["foot", "feet"]),
        unit(Length, &[1609.344], &["mi"], &["mile"]),
        unit(Mass, &[1e-6], &["µg", "μg"], &["microgram"]),
        unit(Mass, &[1e-3], &["mg"], &["milligram"]),
        unit(Mass, &[1.0], &["g"], &["gram"]),
        unit(Mass, &[1e3], &["kg"], &["kilogram"]),
        unit(Mass, &[453.592], &["lb", "lbs"], &[]),
        unit(Power, &[1e-3], &["mW"], &["milliwatt"]),
        unit(Power, &[1.0], &["W"], &["watt"]),
        unit(Power, &[1e3], &["kW"], &["kilowatt"]),
        unit(Power, &[1e6], &["MW"], &["megawatt"]),
        unit(Power, &[1e9], &["GW"], &["gigawatt"]),
        unit(Frequency, &[1.0], &["Hz"], &["hertz"]),
        unit(Frequency, &[1e3], &["kHz"], &["kilohertz"]),
        unit(Frequency, &[1e6], &["MHz"], &["megahertz"]),
        unit(Frequency, &[1e9], &["GHz"], &["gigahertz"]),
        unit(Share, &[0.01], &["%"], &["percent"]),
    ]
};

pub fn unit_called(word: &str) -> Option<&'static Unit> {
    let singular = word.strip_suffix(['s', 'S']).unwrap_or(word);
    UNITS
        .iter()
        .find(|unit| unit.symbols.contains(&word) || unit.names.iter().any(|name| name.eq_ignore_ascii_case(singular)))
}
