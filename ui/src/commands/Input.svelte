<!-- A line for a command that reads one. It is kept nowhere, since it may be a password. -->
<script lang="ts">
  import IconButton from '$lib/ui/IconButton.svelte'
  import { attempt } from '$lib/ui/toast.svelte'
  import CornerDownLeft from '@lucide/svelte/icons/corner-down-left'
  import { enter, type Address } from './api'

  const { address, secret }: { address: Address; secret: boolean } = $props()
  let line = $state('')
  let busy = $state(false)

  async function onsubmit(event: SubmitEvent) {
    event.preventDefault()
    if (busy) return
    const sent = line
    busy = true
    await attempt(async () => {
      await enter(address, { line: sent })
      if (line.startsWith(sent)) line = line.slice(sent.length)
    })
    busy = false
  }
</script>

<form {onsubmit}>
  <input
    type={secret ? 'password' : 'text'}
    aria-label="Input"
    placeholder={secret ? 'Hidden input' : 'A line of input'}
    autocapitalize="off"
    autocomplete="off"
    autocorrect="off"
    spellcheck="false"
    enterkeyhint="send"
    bind:value={line}
  />
  <IconButton
    type="submit"
    icon={CornerDownLeft}
    label="Enter"
    {busy}
    onmousedown={(event) => event.preventDefault()}
  />
</form>

<style>
  form {
    display: flex;
    padding-right: var(--s1);
    border-top: 1px solid var(--line);
  }
  input {
    flex: 1;
    min-width: 0;
    min-height: var(--tap);
    padding: 0 var(--s3);
    border: 0;
    background: none;
    font: var(--text-m) var(--mono);
    outline-offset: -2px;
  }
  input::placeholder {
    font: var(--text-s) var(--font);
  }
</style>
