import { isUtf8 } from "node:buffer";

/** The content of one of the user's files. Printed code reads the file, so that editing it redeploys. */
export class ShippedFile {
  /** Whether it survives as text in Terraform, which normalises all text. Otherwise it goes in base64. */
  readonly isText: boolean;

  constructor(
    readonly path: string,
    readonly bytes: Buffer,
  ) {
    this.isText = isUtf8(bytes) && !bytes.includes(0) && String(bytes) === String(bytes).normalize("NFC");
  }

  get content(): string {
    return this.bytes.toString(this.isText ? "utf8" : "base64");
  }
}
