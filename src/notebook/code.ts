import { headerOf, isMarker } from "./notebook.ts";

/** IPython's cell magics whose body is still Python. */
const PYTHON_MAGIC = /^%%(?:time|timeit|capture|prun)\b/;
/** `!ls`, `%pip install`, `files = !ls` and `name?`. A line that goes on an expression has `% x` or `!= x`. */
const IPYTHON_LINE = /^(\s*)(?:(?:[\w, ]+=\s*)?(?:!(?!=)|%[A-Za-z%])|[\w.]+\?\??$)/;

/** A view's code as one program, on the view's own lines: all else is blank. */
export function codeOfView(view: string, ending: string): string {
  let isCode = false;
  /** A magic goes on past a backslash, or while a bracket is open. */
  let [goesOn, open] = [false, 0];
  const lines = view.split("\n").map((row) => {
    if (isMarker(row)) {
      [isCode, goesOn, open] = [row === headerOf("code"), false, 0];
      return "";
    }
    if (row.startsWith("%%") && !PYTHON_MAGIC.test(row)) isCode = false;
    if (!isCode) return "";
    const magic = ending === ".py" ? IPYTHON_LINE.exec(row) : null;
    const line = goesOn ? "" : magic ? `${magic[1]}pass` : row;
    if (goesOn || magic) {
      open = Math.max(0, open + row.split(/[([{]/).length - row.split(/[)\]}]/).length);
      goesOn = open > 0 || row.endsWith("\\");
    }
    return line;
  });
  return lines.join("\n");
}
