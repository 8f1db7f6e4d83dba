// js-yaml parses ten times as fast as yaml, but gives up at the first error. It reads large files that are valid.
import {
  COLLECTION_STYLE,
  EVENT_ID,
  type Event,
  getScalarValue,
  parseEvents,
  SCALAR_STYLE,
  YAMLException,
} from "js-yaml";
import { Alias, type Node, Pair, Scalar, YAMLMap, YAMLSeq } from "yaml";

export interface YamlDocument {
  contents: unknown;
  start: number;
}

const COMMENT_OR_CLOSER = /#.*|[\]}]/g;
const COLON = /[ \t]*:/y;
const DOCUMENT_START = /^---(?!\S)/gm;

function search(pattern: RegExp, text: string, from: number): RegExpExecArray | null {
  pattern.lastIndex = from;
  return pattern.exec(text);
}

function documentsOf(events: Event[], text: string): YamlDocument[] {
  let next = 0;
  /** The end of the last token that an event stood for. */
  let end = 0;

  function placed<T extends Node>(node: T, start: number): T {
    node.range = [start, end, end];
    return node;
  }

  /** Gives `undefined` at the end of a collection. */
  function readNode(): Node | undefined {
    const event = events[next++];
    if (!event || event.type === EVENT_ID.POP || event.type === EVENT_ID.DOCUMENT) return undefined;
    end = Math.max(end, event.anchorEnd);
    if (event.type === EVENT_ID.ALIAS) return placed(new Alias(""), event.anchorStart - 1);
    end = Math.max(end, event.tagEnd);
    if (event.type === EVENT_ID.SCALAR) {
      const quote = Number(event.style === SCALAR_STYLE.SINGLE_QUOTED || event.style === SCALAR_STYLE.DOUBLE_QUOTED);
      const isEmpty = event.valueStart < 0;
      end = isEmpty ? end + (search(COLON, text, end)?.[0].length ?? 0) : event.valueEnd + quote;
      return placed(new Scalar(getScalarValue(text, event)), isEmpty ? end : event.valueStart - quote);
    }
    const collection = event.type === EVENT_ID.MAPPING ? new YAMLMap() : new YAMLSeq();
    collection.flow = event.style === COLLECTION_STYLE.FLOW;
    end = Math.max(end, event.start);
    for (let item = readNode(); item; item = readNode()) {
      if (collection instanceof YAMLMap) collection.items.push(new Pair(item, readNode()));
      else collection.items.push(item);
    }
    // The pair in `[a: b]` is a mapping with no braces of its own.
    if (collection.flow && text[event.start] === (collection instanceof YAMLMap ? "{" : "[")) {
      let token = search(COMMENT_OR_CLOSER, text, end);
      while (token?.[0].startsWith("#")) token = COMMENT_OR_CLOSER.exec(text);
      if (token) end = token.index + 1;
    }
    return placed(collection, event.start);
  }

  const documents: YamlDocument[] = [];
  for (let event = events[next++]; event?.type === EVENT_ID.DOCUMENT; event = events[next++]) {
    const marker = event.explicitStart ? search(DOCUMENT_START, text, end)?.index : undefined;
    if (marker !== undefined) end = marker + 3;
    const contents = readNode();
    if (contents) next++;
    documents.push({ contents, start: marker ?? contents?.range?.[0] ?? end });
  }
  return documents;
}

/** The documents as yaml would give them, or `undefined` if the text has an error. */
export function readValidYaml(text: string): YamlDocument[] | undefined {
  try {
    return documentsOf(parseEvents(text, {}), text);
  } catch (error) {
    if (error instanceof YAMLException) return undefined;
    throw error;
  }
}
