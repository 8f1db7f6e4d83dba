import { pairWith } from "./address.ts";
import { Blank, FieldForm, Problem } from "./parts.tsx";

/** All that a device sees until the server has accepted its token. */
export function Pairing({ problem }: { problem?: string }) {
  function pair(link: string): void {
    pairWith(link);
    // The same link may be tried again, after a refusal that has passed.
    if (problem) location.reload();
  }
  return (
    <main class="alone">
      <Blank title="Pair this device" heading="h1">
        <Problem text={problem} />
        <p>On the machine where the server runs:</p>
        <pre class="command box">pi-server pair</pre>
        <p>Scan its QR code or open its link. In an app on the home screen, paste the link here.</p>
        <FieldForm label="Pairing link" type="password" action="Pair" onSubmit={pair} />
      </Blank>
    </main>
  );
}
