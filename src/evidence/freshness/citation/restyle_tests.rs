//! Random programs, printed in random styles. Two of them mean the same exactly if their trees are equal.

use proptest::prelude::*;

use super::CitationState;
use super::tests::drift_in;
use crate::evidence::pins::pin::PinKind;
use crate::source::Lines;

#[derive(Clone, Debug, PartialEq)]
enum Value {
    Name(&'static str),
    Text(&'static str),
    Operation(Box<Value>, &'static str, Box<Value>),
    Call(Vec<Value>),
    /// In Python, a tuple.
    List(Vec<Value>),
}

#[derive(Clone, Debug, PartialEq)]
enum Statement {
    Assign(Value),
    If(Value, Vec<Statement>),
}

/// From so few parts that two trees often have the same words.
fn value() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        4 => Just(Value::Name("a")),
        1 => prop::sample::select(&["a", "a b", "a  b"][..]).prop_map(Value::Text),
    ];
    leaf.prop_recursive(3, 6, 2, |inner| {
        let sign = prop::sample::select(&["-", "*"][..]);
        prop_oneof![
            3 => (inner.clone(), sign, inner.clone()).prop_map(|(a, sign, b)| Value::Operation(a.into(), sign, b.into())),
            1 => prop::collection::vec(inner.clone(), 1..3).prop_map(Value::Call),
            1 => prop::collection::vec(inner, 1..3).prop_map(Value::List),
        ]
    })
}

fn program() -> impl Strategy<Value = Vec<Statement>> {
    let statement = value().prop_map(Statement::Assign).prop_recursive(2, 4, 2, |inner| {
        (value(), prop::collection::vec(inner, 1..3)).prop_map(|(test, body)| Statement::If(test, body))
    });
    prop::collection::vec(statement, 1..4)
}

/// The programs in which one thing means something else, mostly with the same words in the same order.
fn mutants(program: &[Statement]) -> Vec<Vec<Statement>> {
    let mut all = Vec::new();
    for (at, statement) in program.iter().enumerate() {
        let with =
            |replacement: Vec<Statement>, taken: usize| [&program[..at], &replacement, &program[at + taken..]].concat();
        match statement {
            Statement::Assign(value) => {
                all.extend(value_mutants(value).into_iter().map(|it| with(vec![Statement::Assign(it)], 1)))
            }
            Statement::If(test, body) => {
                all.extend(mutants(body).into_iter().map(|body| with(vec![Statement::If(test.clone(), body)], 1)));
                let swallow = |next: &Statement| {
                    with(vec![Statement::If(test.clone(), [&body[..], std::slice::from_ref(next)].concat())], 2)
                };
                all.extend(program.get(at + 1).map(swallow));
            }
        }
    }
    all
}

fn value_mutants(value: &Value) -> Vec<Value> {
    let operation = |a: &Value, sign, b: &Value| Value::Operation(a.clone().into(), sign, b.clone().into());
    let mut all = vec![Value::List(vec![value.clone()]), operation(value, "-", &Value::Name("a"))];
    match value {
        Value::Name(name) => all.push(Value::Text(name)),
        Value::Text(text) => all.push(Value::Text(if *text == "a b" { "a  b" } else { "a b" })),
        Value::Operation(left, sign, right) => {
            if let Value::Operation(a, inner, b) = &**left {
                all.push(operation(a, inner, &operation(b, sign, right)));
            }
            all.extend(value_mutants(right).iter().map(|right| operation(left, sign, right)));
        }
        Value::Call(arguments) => all.push(Value::Call(vec![Value::List(arguments.clone())])),
        Value::List(items) => all.push(items[0].clone()),
    }
    all
}

struct Printer {
    extension: &'static str,
    /// Each choice of style uses up one bit.
    choices: u64,
}

impl Printer {
    fn either(&mut self, a: &'static str, b: &'static str) -> &'static str {
        self.choices = self.choices.rotate_right(1);
        if self.choices & 1 == 0 { a } else { b }
    }

    /// `binding` is how tightly a value must hold together to stand here without brackets.
    fn value(&mut self, value: &Value, binding: u8) -> String {
        let (text, strength) = match value {
            Value::Name(name) => (name.to_string(), 3),
            Value::Text(text) => {
                let quote = if self.extension == "rs" { "\"" } else { self.either("'", "\"") };
                (format!("{quote}{text}{quote}"), 3)
            }
            Value::Operation(a, sign, b) => {
                let (strength, gap) = (if *sign == "*" { 2 } else { 1 }, self.either(" ", ""));
                (format!("{}{gap}{sign}{gap}{}", self.value(a, strength), self.value(b, strength + 1)), strength)
            }
            Value::Call(arguments) => (format!("f({})", self.items(arguments, false)), 3),
            Value::List(items) if self.extension == "js" => (format!("[{}]", self.items(items, false)), 3),
            Value::List(items) => (format!("({})", self.items(items, items.len() == 1)), 3),
        };
        let is_bracketed = strength < binding || (self.either("(", ""), self.either("(", "")) == ("(", "(");
        if is_bracketed { format!("({}{text})", self.either("", "\n ")) } else { text }
    }

    fn items(&mut self, items: &[Value], needs_comma: bool) -> String {
        let items = Vec::from_iter(items.iter().map(|item| self.value(item, 0)));
        items.join(self.either(", ", ",\n  ")) + if needs_comma { "," } else { self.either("", ",\n") }
    }

    fn statements(&mut self, statements: &[Statement], indent: &str, step: &str) -> String {
        let print = |statement: &Statement| match (statement, self.extension) {
            (Statement::Assign(value), "rs") => format!("{indent}x = {};\n", self.value(value, 0)),
            (Statement::Assign(value), _) => format!("{indent}x = {}{}\n", self.value(value, 0), self.either("", ";")),
            (Statement::If(test, body), extension) => {
                let (test, body) = (self.value(test, 0), self.statements(body, &format!("{indent}{step}"), step));
                match extension {
                    "py" => format!("{indent}if {test}:\n{body}"),
                    _ => format!("{indent}if ({test}){}{{\n{body}{indent}}}\n", self.either(" ", "\n")),
                }
            }
        };
        statements.iter().map(print).collect()
    }
}

/// A file, and the lines of the program in it.
fn print(extension: &'static str, program: &[Statement], choices: u64) -> (String, Lines) {
    let mut printer = Printer { extension, choices };
    let step = printer.either("\t", "    ");
    let body = printer.statements(program, step, step);
    let (head, foot) = match extension {
        "py" => ("def g():", ""),
        "js" => ("function g() {", "}"),
        _ => ("fn g() {", "}"),
    };
    (format!("{head}\n{step}start();\n{body}{step}end();\n{foot}\n"), Lines::new(2, body.lines().count() + 3))
}

fn extension() -> impl Strategy<Value = &'static str> {
    prop::sample::select(&["py", "js", "rs"][..])
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, ..crate::seeded() })]

    #[test]
    fn restyling_is_a_move(extension in extension(), program in program(), styles: [u64; 2]) {
        let [(old, was), (new, now)] = styles.map(|style| print(extension, &program, style));
        let (state, found) = drift_in(&format!("src/a.{extension}"), PinKind::Parsed, &old, was, &new);
        prop_assert!(state.holds() && found == Some(now), "{old}\n{new}");
    }

    #[test]
    fn a_change_of_meaning_is_never_taken_for_restyling(extension in extension(), program in program(), styles: [u64; 2]) {
        let (old, was) = print(extension, &program, styles[0]);
        for mutant in mutants(&program) {
            let (new, _) = print(extension, &mutant, styles[1]);
            let (state, _) = drift_in(&format!("src/a.{extension}"), PinKind::Parsed, &old, was, &new);
            prop_assert_eq!(state, CitationState::Changed, "{}\n{}", old, new);
        }
    }
}
