/** What an import has to say. A warning is of something that works otherwise than under Compose; a note is not. */
export class Report {
  readonly errors = new Set<string>();
  /** By level, and then by message: the places of which it is true. */
  private readonly said = { warning: new Map<string, Set<string>>(), note: new Map<string, Set<string>>() };

  at(path: string): Place {
    return new Place(this, path);
  }

  add(level: "warning" | "note", path: string, message: string): void {
    const places = this.said[level].get(message) ?? new Set();
    this.said[level].set(message, places.add(path));
  }

  lines(level: "warning" | "note"): string[] {
    return [...this.said[level]].map(([message, places]) => `${[...places].join(", ")}: ${message}`);
  }
}

/** A key of the Compose file, as in `services.web.ports`. */
export class Place {
  constructor(
    private readonly report: Report,
    readonly path: string,
  ) {}

  at(key: string | number): Place {
    if (typeof key === "number") return this.report.at(`${this.path}[${key}]`);
    return this.report.at(this.path === "" ? key : `${this.path}.${key}`);
  }

  refuse(message: string): undefined {
    this.report.errors.add(`${this.path}: ${message}`);
  }

  warn(message: string): undefined {
    this.report.add("warning", this.path, message);
  }

  note(message: string): undefined {
    this.report.add("note", this.path, message);
  }
}
