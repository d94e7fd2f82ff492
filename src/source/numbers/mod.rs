//! Reading the numbers of a text, with their units.

mod quantities;
mod units;

pub use quantities::{Quantity, may_have_number, month_of, quantities_in};
pub use units::{Unit, unit_called};
