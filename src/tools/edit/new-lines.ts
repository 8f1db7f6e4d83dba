import { ToolError } from "../../base/tool-error.ts";
import { encodeText } from "../../text/encoding.ts";
import { indexesOf } from "../../text/rows.ts";
import { fragment, type Span, type TextFile } from "../../text/text-file.ts";

/**
 * `text` as lines for the place `target`: "" is none, and one trailing newline is dropped. Each takes the ending of the
 * line that it replaces, or else of the one before it. An empty file has those of `model`.
 */
export function typedLines(file: TextFile, { start, end }: Span, text: string, model = file): TextFile {
  const lines = text === "" ? [] : text.replace(/\r?\n$/, "").split(/\r?\n/);
  const like = file.lineCount > 0 ? file : model;
  const ended = lines.map((line, offset) => line + like.endingNear(Math.min(start + offset, end - 1)));
  return fragment(encodeText(ended.join(""), file.encoding), file.encoding);
}

/** Lines of another file, with the endings and the encoding of their new home. */
export function importedLines(file: TextFile, at: number, source: TextFile, span: Span): TextFile {
  const ending = encodeText(
    file.lineCount > 0 ? file.endingNear(at - 1) : source.endingNear(span.start),
    file.encoding,
  );
  const contentOf = (index: number) => {
    if (source.encoding.name === file.encoding.name) return source.content(index);
    const text = source.text(index);
    if (text.includes("\ufffd") && !encodeText(text, source.encoding).equals(source.content(index))) {
      throw new ToolError("unencodable-text", `Source line ${index + 1} is not valid ${source.encoding.name}.`, {
        hint: `Mend that line first: it cannot be converted to ${file.encoding.name}.`,
      });
    }
    return encodeText(text, file.encoding);
  };
  return fragment(Buffer.concat(indexesOf(span).flatMap((index) => [contentOf(index), ending])), file.encoding);
}
