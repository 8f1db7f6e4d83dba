import { type CallExpression, type Node, type Program, visitorKeys } from "oxc-parser";
import type { Declaration, Extent } from "../findings.ts";
import { shorten } from "../signature.ts";

const NAMED_KINDS: Partial<Record<Node["type"], string>> = {
  FunctionDeclaration: "function",
  TSDeclareFunction: "function",
  ClassDeclaration: "class",
  TSInterfaceDeclaration: "interface",
  TSTypeAliasDeclaration: "type",
  TSEnumDeclaration: "enum",
  TSEnumMember: "variant",
  TSModuleDeclaration: "namespace",
};
const TEST_CALL = /^(?:[xf]?(?:describe|it|test)|suite|context|bench|Deno\.test)\b/;
const ASSIGNED_PATH = /^(?:(?<owner>[\w$.]+?)(?:\.prototype)?\.)?(?<name>[\w$]+)$/;
const TYPE_WRAPPERS = new Set(["TSAsExpression", "TSSatisfiesExpression", "TSNonNullExpression"]);

interface TreePosition {
  node: Node;
  parent?: TreePosition;
  /** Outside every function and block. */
  top: boolean;
}

/** `function` or `class` for a value that is one. */
function kindOfValue(value: Node | null | undefined): string | undefined {
  if (value && TYPE_WRAPPERS.has(value.type) && "expression" in value) return kindOfValue(value.expression as Node);
  if (value?.type === "FunctionExpression" || value?.type === "ArrowFunctionExpression") return "function";
  return value?.type === "ClassExpression" ? "class" : undefined;
}

/** The node's extent with its `export` and its decorators, which may stand on either side of `export`. */
function outerExtent({ node, parent }: TreePosition): Extent {
  const outer = parent?.node.type.startsWith("Export") ? parent.node : node;
  const decorator = "decorators" in node ? node.decorators?.[0] : undefined;
  return { start: Math.min(outer.start, decorator?.start ?? outer.start), end: outer.end };
}

function isImport(value: Node | null): boolean {
  if (value?.type === "MemberExpression") return isImport(value.object);
  return value?.type === "CallExpression" && value.callee.type === "Identifier" && value.callee.name === "require";
}

/** Whether the object literal at `place` is the value of something that has a name. */
function isNamedValue(place: TreePosition | undefined): boolean {
  const holder = place?.parent?.node.type ?? "";
  return TYPE_WRAPPERS.has(holder) ? isNamedValue(place?.parent) : /Declarat|Assignment|Property|Return/.test(holder);
}

/** Half of all nodes are names and literals, which declare nothing. */
function isLeaf({ type }: Node): boolean {
  return type === "Identifier" || type === "Literal" || type === "ThisExpression";
}

export function declarationsOf(program: Program, text: string): Declaration[] {
  const found: Declaration[] = [];
  const sourceOf = ({ start, end }: Extent) => text.slice(start, Math.min(end, start + 200));

  function add(kind: string, key: Node, extent: Extent, computed = false): void {
    const plain = key.type === "Identifier" ? key.name : key.type === "Literal" ? String(key.value) : sourceOf(key);
    const name = shorten(computed && key.type !== "Literal" ? `[${plain}]` : plain, 200) || '""';
    found.push({ kind, name, start: extent.start, end: extent.end, nameAt: key.start });
  }

  /** Test blocks, and top-level handlers such as `app.get("/users", …)`, go by their string. */
  function addCall({ callee, arguments: [title, ...rest] }: CallExpression, { node, top }: TreePosition): void {
    const isString =
      title?.type === "TemplateLiteral" || (title?.type === "Literal" && typeof title.value === "string");
    if (!isString || !rest.some(kindOfValue)) return;
    const called = sourceOf(callee).split(/[(`]/, 1)[0] ?? "";
    const kind = TEST_CALL.test(called) ? "test" : "call";
    const name = shorten(sourceOf({ start: title.start + 1, end: title.end - 1 }), 200);
    if (name && (top || kind === "test")) {
      found.push({ kind, name, start: node.start, end: node.end, signature: shorten(`${called} "${name}"`, 240) });
    }
  }

  function visit(place: TreePosition): void {
    const { node, parent, top } = place;
    const namedKind = NAMED_KINDS[node.type];
    if (namedKind && "id" in node && node.id) add(namedKind, node.id, outerExtent(place));
    switch (node.type) {
      case "ExportDefaultDeclaration": {
        const { declaration, start, end } = node;
        if (("id" in declaration && declaration.id) || declaration.type === "Identifier") return;
        const kind = NAMED_KINDS[declaration.type] ?? kindOfValue(declaration) ?? "variable";
        found.push({
          kind,
          name: "default",
          ...outerExtent({ node: declaration, parent: place, top }),
          end,
          nameAt: start,
        });
        return;
      }
      case "VariableDeclaration": {
        const statement = outerExtent(place);
        for (const [index, { id, init, start, end }] of node.declarations.entries()) {
          const kind =
            kindOfValue(init) ?? (top && !isImport(init) && (node.kind === "const" ? "constant" : "variable"));
          const isLast = index === node.declarations.length - 1;
          const extent = { start: index === 0 ? statement.start : start, end: isLast ? statement.end : end };
          if (kind && id.type === "Identifier") add(kind, id, extent);
        }
        return;
      }
      case "MethodDefinition":
      case "TSAbstractMethodDefinition":
        add(node.kind === "constructor" ? "constructor" : "method", node.key, outerExtent(place), node.computed);
        return;
      case "PropertyDefinition":
      case "TSAbstractPropertyDefinition":
      case "AccessorProperty":
      case "TSAbstractAccessorProperty":
        add(kindOfValue(node.value) ?? "field", node.key, outerExtent(place), node.computed);
        return;
      case "TSMethodSignature":
      case "TSPropertySignature":
        if (parent?.node.type === "TSInterfaceBody" || parent?.parent?.node.type === "TSTypeAliasDeclaration") {
          add(node.type === "TSMethodSignature" ? "method" : "field", node.key, node, node.computed);
        }
        return;
      case "Property": {
        const kind = kindOfValue(node.value);
        // A one-line callback among a call's options is a detail of that call.
        if (kind && (isNamedValue(parent) || sourceOf(node).includes("\n") || node.method)) {
          add(kind === "function" ? "method" : kind, node.key, node, node.computed);
        }
        return;
      }
      case "ExpressionStatement": {
        const { expression, start, end } = node;
        if (expression.type === "CallExpression") addCall(expression, place);
        if (expression.type !== "AssignmentExpression") return;
        const { left, right } = expression;
        const { name, owner } = ASSIGNED_PATH.exec(sourceOf(left))?.groups ?? {};
        const kind = kindOfValue(right) ?? (top && right.type === "ObjectExpression" && "variable");
        if (kind && name) found.push({ kind, name, owner, start, end, nameAt: left.end - name.length });
      }
    }
  }

  // A stack of our own: generated code nests deeper than recursion may.
  const pending: TreePosition[] = [{ node: program, top: true }];
  const keysOf = visitorKeys;
  const push = (node: Node | null | undefined, parent: TreePosition, top: boolean) => {
    if (node && !isLeaf(node)) pending.push({ node, parent, top });
  };
  for (let place = pending.pop(); place; place = pending.pop()) {
    visit(place);
    const { type } = place.node;
    const top = type === "TSModuleBlock" || (place.top && (type === "Program" || type.startsWith("Export")));
    for (const key of keysOf[type] ?? []) {
      const value: Node | (Node | null)[] | null | undefined = Reflect.get(place.node, key);
      if (Array.isArray(value)) for (const node of value) push(node, place, top);
      else push(value, place, top);
    }
  }
  return found;
}
