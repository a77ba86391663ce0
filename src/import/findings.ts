const MAX_LISTED = 100;

/** The place of a finding, worked out only if it is listed: that takes a pass over the file. */
export interface Place {
  where(): string;
}

/** What an import has to say. Errors are collected too, so that one run shows them all. */
export class Findings {
  public readonly warnings: string[] = [];
  public readonly errors: string[] = [];

  public warn(place: Place, message: string): void {
    add(this.warnings, place, message);
  }

  public refuse(place: Place, message: string): void {
    add(this.errors, place, message);
  }

  /** The warnings follow the errors, since an ignored field is often their cause. */
  public throwIfRefused(): void {
    if (this.errors.length === 0) return;
    throw new Error([...this.errors, ...this.warnings.map((warning) => `note: ${warning}`)].join("\n"));
  }
}

function add(list: string[], place: Place, message: string): void {
  if (list.length < MAX_LISTED) list.push(`${place.where()}: ${message}`);
  else if (list.length === MAX_LISTED) list.push(`only the first ${MAX_LISTED} are listed; mend them to see the rest`);
}
