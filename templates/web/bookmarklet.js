// The bookmarklet. It is served as one line, so each comment has a line of its own.
//
// The page travels in the fragment of the address that it opens. A site's policies can forbid a
// request, a form or a script, and can cut the tie between two windows, but they leave that alone.
// Nothing is assigned as HTML, which Trusted Types would refuse.
void (async () => {
  const LONGEST_FRAGMENT = 1e6;
  const UNSENT = /^(script|style|noscript|template|input|textarea|select|iframe|object|embed|svg|canvas|dialog)$/;
  const EMPTY = /^(area|br|col|hr|img|source|track|wbr)$/;
  const ATTRIBUTES = /^(alt|alttext|aria-hidden|author|class|colspan|created|created-timestamp|datetime|depth|dir|display|encoding|height|id|indent|itemprop|itemscope|itemtype|lang|rel|role|rowspan|slot|start|title|width|data-(lang|language|latex|tex|testid))$/;
  const META = /^(author|description|generator|(og|article|twitter|dc)[:.].*|citation_.*)$/i;
  const SECRET = /token|auth(?!or)|[cx]srf|nonce|sess|secret|sig|key|^sid$/i;

  // First, while the click still allows a window.
  const popup = open("", "_blank", "width=560,height=620");

  const escaped = (text) => String(text).replace(/[&<"]/g, (sign) => `&#${sign.charCodeAt(0)};`);
  const tag = (name, pairs) => `<${name}${pairs.map(([key, value]) => ` ${key}="${escaped(value)}"`).join("")}>`;

  const withoutSecrets = (link) => {
    const address = new URL(link.href);
    address.username = address.password = "";
    for (const name of [...address.searchParams.keys()]) if (SECRET.test(name)) address.searchParams.delete(name);
    return address.href;
  };

  // A tab that is not on top and a formula's source are hidden, but belong to the text.
  const isUnseen = (element) =>
    getComputedStyle(element).display === "none" && !element.matches("[role=tabpanel], math *");
  const isTypedIn = (element) =>
    element.isContentEditable && element.matches("form *, [role=textbox]");

  const copyAll = (nodes) => Array.from(nodes, copy).join("");
  const copy = (node) => {
    // Some sites put the whole page in a form, whose fields can take the place of its properties.
    if (node instanceof HTMLFormElement) {
      if (getComputedStyle(node).display === "none") return "";
      return `<div>${copyAll(Reflect.get(Node.prototype, "childNodes", node))}</div>`;
    }
    if (node.nodeType === Node.TEXT_NODE) return escaped(node.data);
    if (node.nodeType !== Node.ELEMENT_NODE) return "";
    const name = node.localName;
    if (name === "script" && node.type.startsWith("math/tex")) {
      return `${tag(name, [["type", node.type]])}${node.text.replaceAll("</", "< /")}</script>`;
    }
    if (UNSENT.test(name) || isUnseen(node) || isTypedIn(node)) return "";
    const pairs = Array.from(node.attributes, (each) => [each.name, each.value]).filter(([key]) => ATTRIBUTES.test(key));
    if (name === "a" && node.host) pairs.push(["href", withoutSecrets(node)]);
    if (name === "img") {
      const source = [node.dataset.src, node.currentSrc, node.src].find((each) => each && !/^(data|blob):/.test(each));
      if (source) pairs.push(["src", source]);
    }
    if (EMPTY.test(name)) return tag(name, pairs);
    if (name === "slot") return copyAll(node.assignedNodes({ flatten: true }));
    return `${tag(name, pairs)}${copyAll((node.shadowRoot ?? node).childNodes)}</${name}>`;
  };

  const head = () => {
    const facts = Array.from(document.querySelectorAll("meta[content]"), (meta) => [meta.getAttribute("property") || meta.name, meta.content]);
    // Of the page's structured data, only who wrote it and when.
    const lift = (key, value) => {
      if (key === "datePublished") facts.push(["article:published_time", value]);
      if (key === "author") facts.push(["author", [value].flat().map((each) => each.name ?? "").join(", ")]);
      return value;
    };
    for (const data of document.querySelectorAll("script[type='application/ld+json']")) {
      try { JSON.parse(data.text, lift); } catch {}
    }
    const metas = facts.filter(([name, value]) => value && META.test(name));
    const tags = metas.map(([name, value]) => tag("meta", [[/^(og|article):/.test(name) ? "property" : "name", name], ["content", value]]));
    return `<head><title>${escaped(document.title)}</title>${tags.join("")}</head>`;
  };

  const packed = async (html) => {
    const json = JSON.stringify({ title: document.title, selected: String(getSelection()), html });
    const stream = new Blob([json]).stream().pipeThrough(new CompressionStream("gzip"));
    const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
    return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  };

  // Whatever goes wrong with the page, its address can still be saved.
  let fragment = "";
  try {
    const root = tag("html", [["lang", document.documentElement.lang]]);
    const isPage = document.contentType.includes("html");
    fragment = await packed(isPage ? `<!doctype html>${root}${head()}${copy(document.body)}</html>` : "");
    if (fragment.length > LONGEST_FRAGMENT) fragment = await packed("");
  } finally {
    const address = `ORIGIN/add?url=${encodeURIComponent(location.href)}#page=${fragment}`;
    if (popup) popup.location.replace(address);
    else location.assign(address);
  }
})();
