import { pairWith } from "./address.ts";
import { Blank, Problem } from "./parts.tsx";

/** All that a device sees until the server has accepted its token. */
export function Pairing({ problem }: { problem?: string }) {
  return (
    <main class="alone">
      <Blank title="Pair this device" heading="h1">
        <Problem text={problem} />
        <p>On the machine where the server runs:</p>
        <pre class="command">pi-server pair</pre>
        <p>Scan its QR code or open its link. In an app on the home screen, paste the link here.</p>
        <form
          class="field-row"
          onSubmit={(event) => {
            event.preventDefault();
            pairWith(String(new FormData(event.currentTarget).get("link")).trim());
            // The same link may be tried again, after a refusal that has passed.
            if (problem) location.reload();
          }}
        >
          <input
            name="link"
            type="password"
            required
            autocomplete="off"
            aria-label="Pairing link"
            placeholder="Pairing link"
          />
          <button type="submit" class="button primary">
            Pair
          </button>
        </form>
      </Blank>
    </main>
  );
}
