// Just enough protobuf to drop entries from the answer to GetSchema, in version 5 of Terraform's plugin protocol.

/** The fields that map a type's name to its schema: resources, data sources, ephemeral resources and lists. */
const SCHEMA_MAPS = [2, 3, 8, 9];
const LENGTH_DELIMITED = 2;
/** A gRPC message starts with a compression flag and its length. */
const PREFIX_BYTES = 5;

interface Field {
  readonly number: number;
  readonly value: Buffer;
  /** With its tag and length. */
  readonly encoded: Buffer;
}

/** A gRPC message with a provider's schema, less the types that are not named. The others stay byte for byte. */
export function narrowSchema(message: Buffer, types: ReadonlySet<string>): Buffer {
  const isWanted = ({ number, value }: Field): boolean =>
    !SCHEMA_MAPS.includes(number) || types.has(fieldsOf(value)[0].value.toString());
  const kept = fieldsOf(message.subarray(PREFIX_BYTES)).filter(isWanted);
  const narrowed = Buffer.concat([Buffer.alloc(PREFIX_BYTES), ...kept.map(({ encoded }) => encoded)]);
  narrowed.writeUInt32BE(narrowed.length - PREFIX_BYTES, 1);
  return narrowed;
}

function fieldsOf(message: Buffer): Field[] {
  let offset = 0;
  const varint = (): number => {
    const byte = message.readUInt8(offset++);
    return byte < 128 ? byte : byte - 128 + 128 * varint();
  };

  const fields: Field[] = [];
  while (offset < message.length) {
    const start = offset;
    const [tag, length] = [varint(), varint()];
    if (tag % 8 !== LENGTH_DELIMITED) throw new Error(`The provider's schema has a field with the unknown tag ${tag}`);
    const value = message.subarray(offset, (offset += length));
    fields.push({ number: tag >> 3, value, encoded: message.subarray(start, offset) });
  }
  return fields;
}
