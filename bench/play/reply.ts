export const REPLY_EXAMPLE = '{"text": "…", "calls": [{"name": "read", "arguments": {"path": "a.py"}}]}';

const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
const hasOnly = (value, ...keys) => isObject(value) && Object.keys(value).every((key) => keys.includes(key));
const isCall = (call) =>
  hasOnly(call, "name", "arguments") && typeof call.name === "string" && isObject(call.arguments);

/** A misspelt key must not pass for a reply with no calls, which would end the session. */
export function parseReply(input) {
  const refuse = (cause) => new Error(`The reply was not sent, and costs nothing: ${cause}. Write ${REPLY_EXAMPLE}`);
  let reply;
  try {
    reply = JSON.parse(input);
  } catch (error) {
    throw refuse(error.message);
  }
  if (!hasOnly(reply, "text", "calls")) throw refuse("it must be an object with only text and calls");
  const { text = "", calls = [] } = reply;
  if (typeof text !== "string") throw refuse("text must be a string");
  if (!Array.isArray(calls) || !calls.every(isCall))
    throw refuse("each of calls needs a name and an object of arguments");
  return { text, calls };
}
