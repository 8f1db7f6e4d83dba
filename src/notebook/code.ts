import { headerOf, isMarker } from "./notebook.ts";

/** IPython's cell magics whose body is still Python. */
const PYTHON_MAGIC = /^%%(?:time|timeit|capture|prun)\b/;
/** `!ls`, `%pip install`, `files = !ls` and `name?`. A line that goes on an expression has `% x` or `!= x`. */
const IPYTHON_LINE = /^(\s*)(?:(?:[\w, ]+=\s*)?(?:!(?!=)|%[A-Za-z%])|[\w.]+\?\??$)/;

/** A view's code as one program, on the view's own lines: all else is blank. */
export function codeOfView(view: string, ending: string): string {
  let isCode = false;
  let goesOn = false;
  const lines = view.split("\n").map((row) => {
    if (isMarker(row)) {
      [isCode, goesOn] = [row === headerOf("code"), false];
      return "";
    }
    if (row.startsWith("%%") && !PYTHON_MAGIC.test(row)) isCode = false;
    if (!isCode) return "";
    const magic = ending === ".py" ? IPYTHON_LINE.exec(row) : null;
    const line = goesOn ? "" : magic ? `${magic[1]}pass` : row;
    goesOn = (goesOn || magic !== null) && row.endsWith("\\");
    return line;
  });
  return lines.join("\n");
}
