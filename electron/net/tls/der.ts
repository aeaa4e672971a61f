// The part of ASN.1 DER that an X.509 certificate needs. Node cannot write certificates, and @peculiar/x509 takes
// half a second to load and 4 ms for each one, which a simulated web of thousands of sites cannot afford.

function element(tag: number, content: Buffer): Buffer {
  const size = content.length;
  if (size < 0x80) return Buffer.concat([Buffer.of(tag, size), content]);
  const sizeBytes = size < 0x100 ? [size] : [size >> 8, size & 0xff];
  return Buffer.concat([Buffer.of(tag, 0x80 | sizeBytes.length, ...sizeBytes), content]);
}

function base128(value: number): number[] {
  const digits = [value & 0x7f];
  for (let rest = value >> 7; rest > 0; rest >>= 7) digits.unshift(0x80 | (rest & 0x7f));
  return digits;
}

export const der = {
  true: element(0x01, Buffer.of(0xff)),
  integer: (bytes: Buffer): Buffer => element(0x02, bytes),
  bits: (bytes: Buffer): Buffer => element(0x03, Buffer.concat([Buffer.of(0), bytes])),
  octets: (bytes: Buffer): Buffer => element(0x04, bytes),
  text: (text: string): Buffer => element(0x0c, Buffer.from(text)),
  time: (date: Date): Buffer =>
    element(
      0x17,
      Buffer.from(
        date
          .toISOString()
          .slice(2)
          .replace(/[-T:]|\.\d+/g, ''),
      ),
    ),
  sequence: (...items: Buffer[]): Buffer => element(0x30, Buffer.concat(items)),
  set: (item: Buffer): Buffer => element(0x31, item),
  explicit: (index: number, item: Buffer): Buffer => element(0xa0 | index, item),
  implicit: (index: number, bytes: Buffer): Buffer => element(0x80 | index, bytes),
  oid(dotted: string): Buffer {
    const [first = 0, second = 0, ...rest] = dotted.split('.').map(Number);
    return element(0x06, Buffer.from([40 * first + second, ...rest].flatMap(base128)));
  },
};
