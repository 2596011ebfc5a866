<script lang="ts" generics="T">
  import ChevronDown from '@lucide/svelte/icons/chevron-down'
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
  <span><ChevronDown size={16} aria-hidden="true" /></span>
</Labelled>

<style>
  select,
  span {
    grid-area: 2 / 1;
  }
  /* The browser's own arrow ignores padding, and touches the frame. */
  select {
    --inset-end: 32px;

    text-overflow: ellipsis;
    appearance: none;
  }
  span {
    display: flex;
    place-self: center end;
    margin-right: var(--s3);
    color: var(--text-2);
    pointer-events: none;
  }
</style>
