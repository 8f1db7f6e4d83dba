export const SIDES = ["stock", "hashed", "numbered"];

/** Sets this process up for one side, and gives the options for `startPi`. */
export function chooseSide(side) {
  if (side === "numbered") process.env.PI_HASHLINE_ROWS = side;
  else delete process.env.PI_HASHLINE_ROWS;
  return { stock: side === "stock" };
}
