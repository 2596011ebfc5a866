<script lang="ts" generics="T">
  import Labelled from './Labelled.svelte'

  interface Props {
    label: string
    value: T
    options: readonly { value: T; label: string }[]
    hint?: string
    disabled?: boolean
    onchange?: (value: T) => void
  }

  let { label, value = $bindable(), options, hint, disabled, onchange }: Props = $props()
  const id = $props.id()
</script>

<Labelled {id} {label} {hint}>
  <select {id} {disabled} aria-describedby={hint && `${id}-hint`} bind:value onchange={() => onchange?.(value)}>
    {#each options as option (option.value)}
      <option value={option.value}>{option.label}</option>
    {/each}
  </select>
</Labelled>
