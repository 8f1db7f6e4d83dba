export const SIDES = ["stock", "hashed", "numbered"];
/** Hashed rows with the recap off. Only long sessions can tell it from "hashed". */
export const NO_RECAP = "no-recap";

/** Sets this process up for one side, and gives the options for `startPi`. */
export function chooseSide(side) {
  if (side === "numbered") process.env.PI_HASHLINE_ROWS = side;
  else delete process.env.PI_HASHLINE_ROWS;
  if (side === NO_RECAP) process.env.PI_HASHLINE_RECAP = "0";
  else delete process.env.PI_HASHLINE_RECAP;
  return { stock: side === "stock" };
}
