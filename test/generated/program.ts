import { seededRandom } from "../../src/base/random.ts";
import { Scope } from "./scope.ts";

export const EDITIONS = [2018, 2021, 2024];

/** Few, so that they often shadow each other. */
const NAMES = ["a", "b", "c", "d", "e", "f", "g", "h"];

export function editionOf(seed) {
  return EDITIONS[seed % EDITIONS.length];
}

/** The module `p<seed>`. Its `run<seed>` logs each evaluation and drop, through testdata/generated/support.rs. */
export function programOf(seed) {
  return new Writer(seed).module();
}

/** Every function, closure and async block gives an `Option<i32>`, so `return` and `?` fit anywhere. */
class Writer {
  #ids = 0;
  /** How many more compound statements and expressions may be written. */
  #fuel = 0;
  #items = [];
  #calls = [];

  constructor(seed) {
    this.seed = seed;
    this.random = seededRandom("program", seed);
  }

  module() {
    // In turn, so that even a few seeds have every kind of item. Half of the programs have none.
    const helpers = [this.#generic, this.#asynchronous, this.#method, this.#constant];
    const helper = helpers[Math.floor(this.seed / EDITIONS.length) % (2 * helpers.length)];
    helper?.call(this);
    this.#fuel = helper ? 3 : 4;
    const scope = new Scope();
    for (const name of ["a", "b", "c"]) scope.declare(name, "value");
    const values = `let (a, b, c) = (${this.#make()}, ${this.#make()}, ${this.#make()});`;
    const calls = this.#calls.map((call) => `note(${this.#id()}, ${call(scope)});`);
    const run = `pub fn run${this.seed}() -> Option<i32> ${this.#body(scope, helper ? 2 : 3, [values, ...calls])}`;
    const imports = "use crate::support::*;\nuse std::{convert::identity, mem::drop};";
    return `pub mod p${this.seed} {\n${imports}\n// Seed ${this.seed}.\n${[...this.#items, run].join("\n")}\n}\n`;
  }

  #id() {
    return ++this.#ids;
  }

  #chance(share) {
    return this.random.next() < share;
  }

  /** Runs one of `[weight, write]`. A weight of 0 or false rules it out. */
  #choose(...options) {
    let left = this.random.next() * options.reduce((sum, [weight]) => sum + Number(weight), 0);
    return options.find(([weight]) => {
      left -= Number(weight);
      return left < 0;
    })[1]();
  }

  #name() {
    return this.random.pick(NAMES);
  }

  #helperBody(parameters, settings) {
    const scope = new Scope(settings);
    for (const [name, kind, details] of parameters) scope.declare(name, kind, details);
    this.#fuel = 2;
    return this.#body(scope, 1);
  }

  #generic() {
    const body = this.#helperBody([
      ["a", "value", { isBorrowed: true }],
      ["b", "value"],
      ["c", "value"],
    ]);
    const parameters = "a: &'x T, b: U, _: Noisy, c: impl Read + Send";
    const name = `generic${this.seed}`;
    this.#items.push(`fn ${name}<'x, T: Read + Sync, U>(${parameters}) -> Option<i32> where U: Send + Read ${body}`);
    this.#calls.push(
      (scope) => `${name}(&${this.#make()}, ${this.#value(scope)}, ${this.#make()}, ${this.#make()}).unwrap_or(0)`,
    );
  }

  #asynchronous() {
    const body = this.#helperBody(
      [
        ["a", "value"],
        ["b", "value"],
      ],
      { isAsync: true },
    );
    const name = `later${this.seed}`;
    this.#items.push(`async fn ${name}(a: Noisy, (b, _): (Noisy, Noisy), _unused: Noisy) -> Option<i32> ${body}`);
    const input = (scope) => `${this.#value(scope)}, (${this.#make()}, ${this.#make()}), ${this.#make()}`;
    this.#calls.push((scope) => `poll(${this.random.below(4)}, ${name}(${input(scope)}))`);
  }

  #method() {
    const body = this.#helperBody([
      ["self.0", "value"],
      ["a", "int"],
    ]);
    const [type, name] = [`Holder${this.seed}`, `method${this.seed}`];
    this.#items.push(`/// Holds two.\n#[derive(Clone, Debug, PartialEq)]\nstruct ${type}(Noisy, Noisy);`);
    this.#items.push(`impl ${type} {\nfn ${name}(self, a: i32) -> Option<i32> ${body}\n}`);
    this.#calls.push(
      (scope) => `${type}(${this.#make()}, ${this.#make()}).clone().${name}(${this.#int(scope)}).unwrap_or(0)`,
    );
  }

  #constant() {
    const [name, number] = [`count${this.seed}`, () => 1 + this.random.below(5)];
    const step = `if n % 2 == 0 { sum += ${number()} } else { sum -= n }`;
    this.#items.push(
      `const fn ${name}(mut n: i32) -> i32 { let mut sum = ${number()}; while n > 0 { ${step} n -= 1; } sum }`,
      `const LOUD: Noisy = { let id = ${name}(${number()}) + 500; Noisy(id) };`,
      `static TABLE: &[i32; 1 + 1] = &[${name}(${number()}), -${number()}];`,
    );
    this.#calls.push(() => this.random.pick(["LOUD.get()", "consume(LOUD)", `(TABLE[1] + ${name}(3) + LOUD.get())`]));
  }

  #body(scope, count, start = []) {
    const statements = [...start, ...this.#statements(scope, count)];
    const some = (inner) => `Some::<i32>(${this.#int(inner)})`;
    const tail = this.#choose(
      [3, () => some(scope)],
      [2, () => `if ${this.#condition(scope)} { ${some(scope)} } else { ${some(scope)} }`],
      [1, () => `match ${this.#make()}.get() { 0 => None, _ => ${some(scope)} }`],
    );
    return `{\n${[...statements, tail].join("\n")}\n}`;
  }

  #statements(scope, count) {
    return Array.from({ length: count }, () => this.#statement(scope));
  }

  /** `scope` is the block's own. */
  #block(scope, mayExit = false) {
    const statements = this.#statements(scope, 1 + this.random.below(2));
    if (mayExit && this.#chance(0.15)) statements.push(`${this.#exit(scope)};`);
    // Temporaries of a last statement without `;` live longer before edition 2024.
    else if (this.#chance(0.2)) statements.push(`drop(${this.#make()}.get())`);
    return `{\n${statements.join("\n")}\n}`;
  }

  #statement(scope) {
    if (this.#fuel > 0 && this.#chance(0.6)) {
      this.#fuel--;
      return this.#compound(scope);
    }
    const mutable = scope.usable("int", "value").filter(({ isMutable, isBorrowed }) => isMutable && !isBorrowed);
    return this.#choose(
      [5, () => this.#let(scope)],
      [4, () => `note(${this.#id()}, ${this.#int(scope)});`],
      [1, () => `if rarely(${this.#id()}) { ${this.#exit(scope)}; }`],
      [scope.isAsync && 3, () => "pause().await;"],
      [mutable.length > 0 && 2, () => this.#assignment(this.random.pick(mutable))],
      [scope.usable("int").length > 0, () => `print!(" {${this.random.pick(scope.usable("int")).name}}");`],
      [scope.usable("value").length > 0, () => `let _ = ${this.random.pick(scope.usable("value")).name};`],
    );
  }

  #assignment({ name, kind }) {
    return kind === "int" ? `${name} += ${this.#make()}.get();` : `${name} = ${this.#make()};`;
  }

  #let(scope) {
    const name = this.#name();
    const bind = (text, kind, details) => {
      scope.declare(name, kind, details);
      return text;
    };
    const isMutable = this.#chance(0.25);
    const plain = (type) => `let ${isMutable ? "mut " : ""}${name}${this.#chance(0.3) ? `: ${type}` : ""}`;
    const borrowed = { isBorrowed: true };
    return this.#choose(
      [4, () => bind(`${plain("Noisy")} = ${this.#value(scope)};`, "value", { isMutable })],
      [3, () => bind(`${plain("i32")} = ${this.#int(scope)};`, "int", { isMutable })],
      [2, () => bind(`let ${name} = (${this.#value(scope)}, ${this.#make()});`, "pair")],
      [scope.movable("value").length > 0, () => bind(`let ${name} = ${this.#moved(scope)};`, "value")],
      [1, () => bind(`let ${name} = &${this.#make()};`, "value", borrowed)],
      [0.5, () => bind(`let ${name} = { &(${this.#make()}, ${this.#make()}).1 };`, "value", borrowed)],
      [
        0.5,
        () =>
          bind(
            `let ${name} = if flip(${this.#id()}) { &${this.#make()} } else { &${this.#make()} };`,
            "value",
            borrowed,
          ),
      ],
      [0.5, () => bind(`let ref ${name} = ${this.#make()};`, "value", borrowed)],
      [0.5, () => bind(`let (_, ${name}) = (${this.#make()}, ${this.#value(scope)});`, "value")],
      [0.5, () => bind(`let ${name};\nlet _kept = ${this.#make()};\n${name} = ${this.#make()};`, "value")],
      [1, () => bind(`let Some(${name}) = ${this.#option(scope)} else { ${this.#exit(scope)} };`, "value")],
    );
  }

  #compound(scope) {
    const branches = () => `${this.#block(scope.inner(), true)} else ${this.#block(scope.inner())}`;
    return this.#choose(
      [3, () => `if ${this.#condition(scope)} ${branches()}`],
      [
        1,
        () =>
          `if ${this.#condition(scope)} ${this.#block(scope.inner())} else if ${this.#condition(scope)} ${branches()}`,
      ],
      [1, () => `if ${this.#binding(scope, scope.inner())} else ${this.#block(scope.inner())}`],
      [1, () => this.#match(scope)],
      [4, () => this.#loop(scope)],
      [1, () => this.#labelledBlock(scope)],
      [4, () => this.#closure(scope)],
      [2, () => this.#future(scope)],
      [1, () => `note(${this.#id()}, catch(${this.#captured(scope, { mayConsume: true }, "|| ")}));`],
    );
  }

  /** `let … = … { … }`, for an `if` or a `while`. */
  #binding(headScope, scope) {
    const [name, option] = [this.#name(), this.#option(headScope)];
    scope.declare(name, "value");
    const chain = editionOf(this.seed) >= 2024 && this.#chance(0.3) ? ` && ${this.#make()}.get() != ${name}.get()` : "";
    return `let Some(${name}) = ${option}${chain} ${this.#block(scope)}`;
  }

  #match(scope) {
    const [name, option, arm] = [this.#name(), this.#option(scope), scope.inner()];
    arm.declare(name, "value");
    const guarded = `Some(${name}) if ${this.#condition(arm.repeated())} => ${this.#block(arm)}`;
    return `match ${option} {\n${guarded}\nSome(_) => ${this.#block(scope.inner())}\nNone => {}\n}`;
  }

  #loop(scope) {
    const label = this.#chance(0.5) ? `'l${this.#id()}` : "";
    const exits = [...scope.exits.filter((exit) => exit.includes("'")), `break ${label}`, `continue ${label}`];
    const [head, body] = [scope.repeated({ exits: [] }), scope.repeated({ exits })];
    const each = (items, kind) => {
      const name = this.#name();
      body.declare(name, kind);
      return `for ${name} in ${items} ${this.#block(body)}`;
    };
    const loop = this.#choose(
      [2, () => each(`${this.#make()}.items()`, "value")],
      [1, () => each(`[${this.#value(scope)}, ${this.#make()}]`, "value")],
      [1, () => each(`0..${this.#make()}.get() % 3`, "int")],
      [2, () => `while flip(${this.#id()}) && (${this.#condition(head)}) ${this.#block(body)}`],
      [1, () => `while ${this.#binding(head, body)}`],
      [0.5, () => `loop {\nif flip(${this.#id()}) { break; }\n${this.#block(body)}\n}`],
    );
    return label ? `${label}: ${loop}` : loop;
  }

  #labelledBlock(scope) {
    const label = `'b${this.#id()}`;
    const inner = scope.inner({ exits: [...scope.exits.filter((exit) => exit.includes("'")), `break ${label}`] });
    return `${label}: {\nif flip(${this.#id()}) { break ${label}; }\n${this.#block(inner)}\n}`;
  }

  #captured(scope, settings, head) {
    const isMove = this.#chance(0.6);
    const inner = scope.capturing({ ...settings, isMove, keeps: () => this.#chance(0.85) });
    const body = this.#body(
      inner,
      this.random.below(3),
      settings.isAsync && this.#chance(0.5) ? ["pause().await;"] : [],
    );
    return `${isMove ? "move " : ""}${head}${body}`;
  }

  #closure(scope) {
    const [name, isOnce] = [this.#name(), this.#chance(0.4)];
    const closure = this.#captured(scope, { mayConsume: isOnce }, "|| -> Option<i32> ");
    scope.declare(name, "closure", { isOnce });
    return `let ${name} = ${closure};${this.#chance(0.6) ? `\nnote(${this.#id()}, ${this.#called(scope)});` : ""}`;
  }

  #future(scope) {
    const name = this.#name();
    const future = this.#captured(scope, { mayConsume: this.#chance(0.5), isAsync: true }, "");
    scope.declare(name, "future");
    return `let ${name} = async ${future};${this.#chance(0.7) ? `\nnote(${this.#id()}, ${this.#called(scope)});` : ""}`;
  }

  #callable(scope) {
    return [...scope.usable("closure").filter(({ isOnce }) => !isOnce), ...scope.movable("closure", "future")];
  }

  #called(scope) {
    const callee = this.#callable(scope).at(-1);
    callee.isGone = callee.isOnce || callee.kind === "future";
    return callee.kind === "future" ? `poll(${this.random.below(4)}, ${callee.name})` : `${callee.name}().unwrap_or(0)`;
  }

  #exit(scope) {
    return this.#choose(
      [scope.exits.length > 0 && 4, () => this.random.pick(scope.exits)],
      [1, () => `return Some(${this.#make()}.get())`],
      [1, () => 'panic!("stop")'],
    );
  }

  #make() {
    return `make(${this.#id()})`;
  }

  #placeOf({ name, kind }) {
    return kind === "pair" ? `${name}.${this.random.below(2)}` : name;
  }

  #moved(scope, kinds = ["value"]) {
    const variable = this.random.pick(scope.movable(...kinds));
    variable.isGone = true;
    return this.#placeOf(variable);
  }

  /** Of type `Noisy`. */
  #value(scope) {
    return this.#choose(
      [6, () => this.#make()],
      [1, () => `${this.#make()}.clone()`],
      [0.5, () => `maybe(${this.#id()}, ${this.#make()})?`],
      [0.5, () => `identity({ let _inner = ${this.#make()}; ${this.#make()}.clone() })`],
      [0.5, () => `if ${this.#condition(scope)} { ${this.#make()} } else { ${this.#make()}.clone() }`],
    );
  }

  #option(scope) {
    return `maybe(${this.#id()}, ${this.#chance(0.6) ? `${this.#make()}.clone()` : this.#value(scope)})`;
  }

  #int(scope, depth = 0) {
    const inner = () => this.#int(scope, depth + 1);
    const [ints, places] = [scope.usable("int"), scope.usable("value", "pair")];
    const isShallow = depth < 2;
    return this.#choose(
      [1, () => String(this.random.below(9))],
      [2, () => `${this.#make()}.get()`],
      [ints.length > 0 && 2, () => this.random.pick(ints).name],
      [places.length > 0 && 6, () => `${this.#placeOf(this.random.pick(places))}.get()`],
      [scope.movable("value", "pair").length > 0, () => `consume(${this.#moved(scope, ["value", "pair"])})`],
      [this.#callable(scope).length > 0 && 2, () => this.#called(scope)],
      [isShallow && 1.5, () => `(${inner()} ${this.random.pick(["+", "-", "^"])} ${inner()} * 2)`],
      [isShallow && 0.5, () => `maybe(${this.#id()}, ${inner()})?`],
      [isShallow && 0.7, () => `identity(if ${this.#condition(scope, depth + 1)} { ${inner()} } else { ${inner()} })`],
      [isShallow && scope.isAsync, () => `(${this.#make()}.get() + { pause().await; ${inner()} })`],
    );
  }

  #condition(scope, depth = 0) {
    const inner = () => this.#condition(scope, depth + 1);
    return this.#choose(
      [4, () => `flip(${this.#id()})`],
      [2, () => `${this.#int(scope, 2)} ${this.random.pick(["<", "==", "!=", ">="])} ${this.#int(scope, 2)}`],
      [1, () => `flip(${this.#make()}.get())`],
      [depth < 1 && 2, () => `${inner()} ${this.random.pick(["&&", "||"])} ${inner()}`],
      [depth < 1 && 0.5, () => `!(${inner()})`],
      [0.5, () => `matches!(maybe(${this.#id()}, ${this.#make()}), Some(_))`],
    );
  }
}
