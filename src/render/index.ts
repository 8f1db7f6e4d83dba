// Everything here draws from a call and its result alone, so that a remote client can use it too.
import type { ToolRenderers } from "@earendil-works/pi-coding-agent";
import { warningRows } from "./blocks.ts";
import { describeCall } from "./calls.ts";
import { createCommandRenderers } from "./command.ts";
import { drawEdit } from "./diff.ts";
import { type Drawing, layOut, type Scene } from "./drawing.ts";
import { contentText, type Fields, fieldsOf, stringOf } from "./fields.ts";
import { createView, cut, wrap } from "./layout.ts";
import { createPen, linesOf, type Pen } from "./pen.ts";
import { contentRows, drawEntries, drawFailure, drawMatches, drawRead, drawText, drawWrite } from "./results.ts";
import { blocksOf } from "./stored-blocks.ts";

const STREAMING_LINES = 6;

/** The end of a file that the model is still writing. */
function streamingLines(pen: Pen, { path, content }: Fields, width: number): string[] {
  const lines = linesOf(stringOf(content));
  const rows = contentRows(pen, path, lines, Math.max(0, lines.length - STREAMING_LINES));
  return rows.map(({ gutter, text }) => cut(gutter + text, width));
}

function createRenderers<Value>(name: string, draw: (value: Value, scene: Scene) => Drawing): ToolRenderers {
  function drawResult(scene: Scene, isError: boolean): Drawing {
    const value = fieldsOf(scene.details.ptcValue);
    if (isError || value.ok === false) return drawFailure(scene);
    // The changes of stock Pi's tools can be drawn without a value.
    const isDrawable = value.tool === name || name === "write" || (name === "edit" && scene.details.diff);
    return isDrawable ? draw(value as Value, scene) : drawText(scene);
  }

  return {
    renderShell: "default",

    renderCall(given, theme, { cwd, expanded, isPartial }) {
      const [pen, args] = [createPen(theme, cwd), fieldsOf(given)];
      return createView((width) => {
        const text = `${pen.bold("toolTitle", name)} ${describeCall(name, pen, args)}`;
        return [
          ...(expanded ? wrap({ text }, width) : [cut(text, width)]),
          ...(name === "write" && isPartial ? streamingLines(pen, args, width) : []),
        ];
      });
    },

    renderResult({ content, details }, { expanded }, theme, context) {
      const pen = createPen(theme, context.cwd);
      const scene = {
        pen,
        args: fieldsOf(context.args),
        details: fieldsOf(details),
        text: contentText(content),
        blocks: blocksOf({ content, details }),
        expanded,
      };
      return createView((width) => {
        try {
          return layOut(drawResult(scene, context.isError), warningRows(scene), pen, context, width);
        } catch {
          // Another package's value can bear our names and differ in shape. Pi does not survive an error here.
          return layOut(drawText(scene), [], pen, context, width);
        }
      });
    },
  };
}

export const toolRenderers: Record<string, ToolRenderers> = {
  read: createRenderers("read", drawRead),
  edit: createRenderers("edit", drawEdit),
  write: createRenderers("write", drawWrite),
  grep: createRenderers("grep", drawMatches),
  ast_search: createRenderers("ast_search", drawMatches),
  ls: createRenderers("ls", drawEntries),
  find: createRenderers("find", drawEntries),
  bash: createCommandRenderers("$"),
  nu: createCommandRenderers("nu>"),
};

/** A tool with no entry above is drawn from its blocks alone. */
export const renderersOf = (name: string): ToolRenderers =>
  toolRenderers[name] ?? createRenderers(name, (_value, scene) => drawText(scene));
