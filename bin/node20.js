// The source is written for ES2024. Node 20, on which the commands run too, lacks these parts of it.
Map.groupBy ??= (items, keyOf) => {
  const groups = new Map();
  for (const [index, item] of [...items].entries()) {
    const key = keyOf(item, index);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
};

Object.groupBy ??= (items, keyOf) => Object.setPrototypeOf(Object.fromEntries(Map.groupBy(items, keyOf)), null);

Promise.withResolvers ??= () => {
  const settlers = {};
  const promise = new Promise((resolve, reject) => Object.assign(settlers, { resolve, reject }));
  return { promise, ...settlers };
};
