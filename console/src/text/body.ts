export interface Token {
  kind?: "name" | "string" | "literal";
  text: string;
}

export function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/**
 * Indents the start of a JSON text. It keeps each token as it was sent, since parsing would round
 * large ids and drop repeated names.
 */
export function indentJson(json: string): Token[] {
  const MOST_DEPTH = 40;
  const tokens: Token[] = [];
  let depth = 0;
  const newLine = () => "\n" + "  ".repeat(Math.min(depth, MOST_DEPTH));
  const pattern = /("(?:[^"\\]|\\.)*"?)(\s*:)?|([[{]\s*[\]}])|[[\]{},]|[^\s"[\]{},]+/g;
  for (const [text, quoted, colon, hollow] of json.matchAll(pattern)) {
    if (quoted && colon) {
      tokens.push({ kind: "name", text: quoted }, { text: ": " });
    } else if (quoted) {
      tokens.push({ kind: "string", text });
    } else if (hollow) {
      tokens.push({ text: text.replace(/\s/g, "") });
    } else if ("[{,".includes(text)) {
      if (text !== ",") depth++;
      tokens.push({ text: text + newLine() });
    } else if ("]}".includes(text)) {
      depth--;
      tokens.push({ text: newLine() + text });
    } else {
      tokens.push({ kind: "literal", text });
    }
  }
  return tokens;
}

export function hexDump(bytes: Uint8Array): string {
  const WIDTH = 16;
  const hex = (value: number, digits: number) => value.toString(16).padStart(digits, "0");
  const letter = (byte: number) => (byte >= 0x20 && byte < 0x7f ? String.fromCharCode(byte) : ".");
  const lines = [];
  for (let start = 0; start < bytes.length; start += WIDTH) {
    const row = [...bytes.subarray(start, start + WIDTH)];
    const digits = row.map((byte) => hex(byte, 2)).join(" ");
    lines.push(`${hex(start, 6)}  ${digits.padEnd(WIDTH * 3)} ${row.map(letter).join("")}`);
  }
  return lines.join("\n");
}
