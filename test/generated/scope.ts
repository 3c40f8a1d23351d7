/**
 * What a place in a generated program may use. It follows ownership just far enough for every program to compile.
 * A variable is `{ name, kind, … }`, where kind is "int", "value" (has a destructor), "pair" (of two), "closure" or
 * "future". Code is written in the order in which it runs, so `isGone` and `isBorrowed` hold from then on.
 */
export class Scope {
  constructor(settings = {}) {
    // `region` grows with each loop, guard and closure, since nothing outside of those may be moved inside.
    Object.assign(this, { variables: [], region: 0, exits: [], isAsync: false }, settings);
  }

  inner(changes = {}) {
    return new Scope({ ...this, variables: [...this.variables], ...changes });
  }

  /** For code that may run more than once. */
  repeated(changes = {}) {
    return this.inner({ region: this.region + 1, ...changes });
  }

  declare(name, kind, details = {}) {
    this.variables = this.variables.filter((variable) => variable.name !== name);
    this.variables.push({ name, kind, region: this.region, ...details });
  }

  usable(...kinds) {
    return this.variables.filter(({ kind, isGone }) => kinds.includes(kind) && !isGone);
  }

  movable(...kinds) {
    return this.usable(...kinds).filter(({ region, isBorrowed }) => region === this.region && !isBorrowed);
  }

  /** The scope of a closure or an async block. `mayConsume` lets it move what it captures. */
  capturing({ isMove, mayConsume, isAsync = false, keeps }) {
    const takes = isMove || mayConsume;
    const captured = (takes ? this.movable("value", "pair") : this.usable("value", "pair")).filter(keeps);
    for (const variable of captured) variable[takes ? "isGone" : "isBorrowed"] = true;
    const region = this.region + 1;
    const copies = captured.map(({ name, kind }) => ({ name, kind, region: mayConsume ? region : -1 }));
    const constants = this.usable("int").filter(({ isMutable }) => !isMutable);
    return new Scope({ variables: [...constants, ...copies], region, isAsync });
  }
}
