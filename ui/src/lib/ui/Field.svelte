<script lang="ts">
  import type { HTMLInputAttributes, HTMLTextareaAttributes } from 'svelte/elements'
  import Labelled from './Labelled.svelte'

  interface Props extends HTMLInputAttributes {
    label: string
    hint?: string
    multiline?: boolean
    rows?: number
    /** For paths, commands and keys: also turns off a phone's corrections. */
    mono?: boolean
  }

  let { label, value = $bindable(), hint, multiline, rows = 3, mono, ...rest }: Props = $props()
  const id = $props.id()
  const attributes = $derived({
    id,
    'aria-describedby': hint && `${id}-hint`,
    ...(mono && { class: 'mono', autocapitalize: 'off', autocorrect: 'off', autocomplete: 'off', spellcheck: false }),
    ...rest,
  })
</script>

<Labelled {id} {label} {hint}>
  {#if multiline}
    <textarea {rows} {...attributes as HTMLTextareaAttributes} bind:value></textarea>
  {:else}
    <input {...attributes as HTMLInputAttributes} bind:value />
  {/if}
</Labelled>
