<!-- @component Where the LAN door is, and how a device knows that it is there. -->
<script lang="ts">
  import Group from '$lib/ui/Group.svelte'
  import Row from '$lib/ui/Row.svelte'
  import CopyButton from '../chat/CopyButton.svelte'
  import QRCode from '../settings/QRCode.svelte'

  const { urls, fingerprint }: { urls: string[]; fingerprint: string } = $props()
</script>

<Group title="Address">
  {#each urls as url (url)}
    <Row title={url}><CopyButton label="Copy {url}" text={() => url} /></Row>
  {/each}
  <div class="code"><QRCode text={urls[0]!} /></div>
</Group>
<Group
  title="Certificate’s SHA-256 fingerprint"
  note="The device’s browser warns about this certificate. Go on only if it shows the same fingerprint."
>
  <div class="fingerprint">
    <p>{fingerprint}</p>
    <CopyButton label="Copy the fingerprint" text={() => fingerprint} />
  </div>
</Group>

<style>
  .code {
    display: grid;
    place-items: center;
    padding: var(--s4);
  }
  .fingerprint {
    display: flex;
    align-items: center;
    justify-content: space-between;
    padding: var(--s3) var(--s4);
  }
  p {
    max-width: 24ch;
    font-family: var(--mono);
    font-size: var(--text-s);
  }
</style>
