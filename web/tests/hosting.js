// Serves the site as any web host would, under a path and with no code of its own.

import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { basename, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { deflateRawSync } from "node:zlib";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const SITE = join(ROOT, "web/site");
const PATH = "/course/tools/";
const TYPES = { html: "text/html", js: "text/javascript" };

/** The result's `files` can replace the contents of any file. */
export async function serveSite() {
  const files = {};
  const server = createServer((request, response) => {
    const name = request.url.split("?")[0].replace(PATH, "") || "index.html";
    try {
      const body = files[name] ?? readFileSync(join(SITE, basename(name)));
      response.setHeader(
        "Content-Type",
        TYPES[name.split(".").pop()] ?? "application/octet-stream",
      );
      response.end(body);
    } catch {
      response.writeHead(404).end();
    }
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const url = `http://127.0.0.1:${server.address().port}${PATH}`;
  return { url, files, stop: () => server.close().closeAllConnections() };
}

/** Returns the path of the site's `core`, `decompress` or `player`. */
export const modulePath = (name) =>
  join(
    SITE,
    readdirSync(SITE).find((it) => it.startsWith(`${name}-`)),
  );

export const packed = (value) => deflateRawSync(JSON.stringify(value)).toString("base64url");

/** What the site opens with: the examples, with their inputs. */
export function siteStart() {
  const page = readFileSync(join(SITE, "index.html"), "utf8");
  return JSON.parse(page.match(/id="given">(.*)<\/script>/)[1]).start;
}

/** Returns the link that opens what `ublc explore` opens with these words. */
export function linkFor(words) {
  const [fields, rest] = [{ v: 1, tab: "program" }, [...words]];
  const take = (flag) => (rest.includes(flag) ? rest.splice(rest.indexOf(flag), 2)[1] : undefined);
  const [input, method, dialect] = ["--input", "--method", "--grammar"].map(take);
  const file = (path, input) => {
    const text = readFileSync(resolve(ROOT, path === "ubl" ? "grammar/ubl.lalrpop" : path), "utf8");
    const { programs, grammars } = siteStart();
    const example = [...programs, ...grammars].find((it) => it.text === text);
    return packed({
      name: example?.name ?? basename(path),
      text,
      input: input ?? example?.input ?? null,
    });
  };
  if (method) fields.method = method;
  if (dialect) Object.assign(fields, { dialect: true, grammar: file(dialect) });
  for (const word of rest) {
    if (word.startsWith("-O")) fields.level = word.slice(1);
    else {
      fields.tab = word.endsWith(".ubl") ? "program" : "grammar";
      fields[fields.tab] = file(word, input);
      if (word.endsWith(".sdd")) fields.analysis = "eval";
    }
  }
  return words.length ? `#${new URLSearchParams(fields)}` : "";
}
