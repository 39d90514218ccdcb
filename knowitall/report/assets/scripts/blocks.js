// Unpacking the report's data, a block at a time.

const BLOCKS_KEPT = 16;
const blocks = new Map();

function bytesOf(text) {
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes;
}

async function unpack(base64) {
  const bytes = Uint8Array.fromBase64?.(base64) ?? bytesOf(atob(base64));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

// Gives null for a block that the report leaves out.
function block(id) {
  if (!byId(id)) return null;
  if (!blocks.has(id)) blocks.set(id, unpack(byId(id).textContent));
  if (blocks.size > BLOCKS_KEPT) blocks.delete(blocks.keys().next().value);
  return blocks.get(id);
}

async function detailsOf(index, row) {
  const details = await block(`details-${Math.floor(row / index.detailsABlock)}`);
  return details[row % index.detailsABlock];
}
