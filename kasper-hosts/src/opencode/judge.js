// An opencode 2 plugin that answers one request from a file, since `opencode api` takes a body only as an argument.
import { readFileSync } from "node:fs";

/** @typedef {{ text(request: unknown): Promise<{ text: string }> }} Generate */
/** @typedef {{ register(contract: object, methods: object): Promise<unknown> }} Rpc */
/** @typedef {{ generate: Generate, experimental?: { generate?: Generate }, rpc: Rpc }} Context */

export default {
  id: "kasper-judge",
  /** @type {(ctx: Context) => Promise<void>} */
  async setup(ctx) {
    /** @returns {Promise<object>} */
    const ask = async () => {
      try {
        const request = JSON.parse(readFileSync(new URL("request.json", import.meta.url), "utf8"));
        const { text } = await (ctx.experimental?.generate ?? ctx.generate).text(request);
        return { text };
      } catch (thrown) {
        const error = /** @type {Error & { _tag?: string, status?: number }} */ (thrown);
        const { _tag: name = error.name, status = null, message = null } = error;
        return { failure: { name, status, message } };
      }
    };
    await ctx.rpc.register({ id: "kasper-judge", methods: { ask: { input: {}, output: {} } }, events: {} }, { ask });
  },
};
