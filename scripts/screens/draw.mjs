// Draws each NAME.json in a folder, which is a list of Slack blocks, as NAME.png, and prints its height in pixels.
// The picture is a likeness of Slack. It is right about layout, and says nothing about escaping.
import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";

const require = createRequire(import.meta.url);
const { chromium } = require("playwright-core");
const { createElement } = require("react");
const { renderToStaticMarkup } = require("react-dom/server");
const { Message } = require("slack-blocks-to-jsx");

const width = 720;
const [folder, browserPath] = process.argv.slice(2);
const style = readFileSync(require.resolve("slack-blocks-to-jsx/dist/style.css"), "utf8");

// Slack formats verbatim text, and the library does not.
function readBlocks(path) {
  return JSON.parse(readFileSync(path, "utf8").replaceAll('"verbatim":true', '"verbatim":false'));
}

function pageOf(blocks) {
  const message = createElement(Message, { blocks, theme: "light", withoutWrapper: true });
  return `<style>${style} body { margin: 0; padding: 16px; font-family: Lato, sans-serif }</style>
    ${renderToStaticMarkup(message)}`;
}

const browser = await chromium.launch({ executablePath: browserPath });
const page = await browser.newPage({ viewport: { width, height: 100 }, offline: true });
for (const file of readdirSync(folder).filter((name) => name.endsWith(".json"))) {
  const name = file.slice(0, -".json".length);
  await page.setContent(pageOf(readBlocks(join(folder, file))));
  await page.screenshot({ path: join(folder, name + ".png"), fullPage: true });
  console.log(name, await page.evaluate(() => document.documentElement.scrollHeight));
}
await browser.close();
