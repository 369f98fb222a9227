// SPDX-License-Identifier: Apache-2.0
// Makes elements, and brings the page in line with them while a selection, the focus and open details stay.

// Children that are strings become text nodes, so nothing from a server is ever read as markup.
const maker = namespace => (tag, attributes, ...children) => {
  const element = document.createElementNS(namespace, tag);
  Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, value));
  element.append(...children.flat().filter(child => child));
  return element;
};
export const html = maker('http://www.w3.org/1999/xhtml');
export const svg = maker('http://www.w3.org/2000/svg');

// Siblings are matched by their data-key, or else by their tag and their place among those that share it.
function byKey(nodes) {
  const counts = new Map();
  return new Map([...nodes].map(node => {
    const kind = `${node.nodeName} ${node.dataset?.key ?? ''}`;
    counts.set(kind, (counts.get(kind) ?? 0) + 1);
    return [`${counts.get(kind)} ${kind}`, node];
  }));
}

const isInUse = node => node.contains(document.activeElement) || node.contains(getSelection().anchorNode);

function patch(node, wanted) {
  if (node.nodeType === Node.TEXT_NODE) {
    if (node.data !== wanted.data) node.data = wanted.data;
    return;
  }
  for (const { name, value } of wanted.attributes) {
    if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  }
  patchChildren(node, wanted.childNodes);
}

export function patchChildren(parent, children) {
  const present = byKey(parent.childNodes);
  const wanted = byKey([...children].filter(child => child));
  present.forEach((node, key) => wanted.has(key) || node.remove());
  let next = parent.firstChild;
  wanted.forEach((child, key) => {
    const node = present.get(key) ?? child;
    if (node !== child) patch(node, child);
    // A node that is moved loses its selection and its focus, so those in front of it give way.
    while (node !== next && node.parentNode === parent && isInUse(node)) {
      next = next.nextSibling;
      next.previousSibling.remove();
    }
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  });
}

export async function copyToClipboard(text) {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  // Over plain HTTP, browsers offer only this older way.
  const focused = document.activeElement;
  const field = html('textarea', { class: 'unseen', readonly: '' }, text);
  focused.after(field);
  field.select();
  const copied = document.execCommand('copy');
  field.remove();
  focused.focus();
  if (!copied) throw new Error('The browser refused.');
}
